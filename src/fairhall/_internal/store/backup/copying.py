"""Write one set: the output of `pg_basebackup`, and meanwhile and afterwards the write-ahead log.

The log is read from the server, under a replication slot, as far as it has been flushed. `pg_receivewal` would write
it unencrypted, and `archive_command` would need a 16 MB segment every minute from a hall that is idle.
"""

import os
import secrets
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import psycopg

from fairhall._internal.files import drafting, sync_folder
from fairhall._internal.refusals import Unavailable
from fairhall._internal.store.backup import contents, passphrases, places, sets
from fairhall._internal.store.backup.envelope import FRAME_BYTES, Writer
from fairhall._internal.store.backup.passphrases import KeyPair
from fairhall._internal.store.install.cluster import DATABASE, OWNER_ROLE, SERVER_ROLE, Cluster
from fairhall._internal.store.secrets import keys

_PIECE_BYTES = FRAME_BYTES // 2
_MOST_PIECES_IN_A_TURN = 128
_BASE_DRAFT = "base.draft"

_SEGMENT_BYTES = "SELECT setting::int FROM pg_settings WHERE name = 'wal_segment_size'"
_FLUSHED = "SELECT (pg_current_wal_flush_lsn() - '0/0')::bigint"
# pg_walfile_name() takes a position at the very start of a segment for the end of the one before.
_SEGMENT_OF = "SELECT pg_walfile_name('0/0'::pg_lsn + (%s + 1)::numeric)"
_READ = "SELECT pg_read_binary_file('pg_wal/' || %s, %s::bigint, %s::bigint)"
_ADVANCE = """SELECT pg_replication_slot_advance(slot_name, greatest(restart_lsn, '0/0'::pg_lsn + %s::numeric))
              FROM pg_replication_slots WHERE slot_name = %s"""


class Copy:
    """Its slot is temporary, so PostgreSQL keeps no log for a copy that has ended, however it ended."""

    def __init__(self, cluster: Cluster, key_path: Path, path: Path, pair: KeyPair | None) -> None:
        self._cluster, self._key_path, self.path = cluster, key_path, path
        self.secret, stored = passphrases.new_secret(pair)
        self.as_of: datetime | None = None
        """The moment to which it could be restored, once it is whole."""
        self._key_file, self._slot = "", f"fairhall_backup_{secrets.token_hex(4)}"
        with ExitStack() as stack:
            self._db = psycopg.connect(
                cluster.url(OWNER_ROLE), autocommit=True, application_name="fairhall backup"
            )
            stack.callback(self._db.close)
            self._db.execute("SELECT pg_create_physical_replication_slot(%s, true, true)", [self._slot])
            self._segment_bytes: int = self._value(_SEGMENT_BYTES)
            self._position: int = self._value(_FLUSHED) // self._segment_bytes * self._segment_bytes
            with drafting(path / sets.SECRET, replace=True) as file:
                file.write(stored.model_dump_json().encode())
            self._log_file = stack.enter_context(open(path / sets.LOG, "xb", opener=_private))
            self._log = Writer(self._log_file, self.secret)
            self._start_base(stack)
            self._open = stack.pop_all()

    def close(self) -> None:
        with suppress(OSError):  # A full disk refuses the last of the buffer too.
            self._open.close()

    def catch_up(self) -> bool:
        """Copy the log that is new. False if there is more than one turn should take."""
        base_has_ended = self._base.done()
        if base_has_ended:
            self._base.result()
        # In this order, the log holds the commit that the moment is from, and the key file every key that the log uses.
        moment: datetime = self._value(contents.NEWEST_MOMENT)
        flushed: int = self._value(_FLUSHED)
        self._require_in_place()
        self._copy_keys()
        end = min(flushed, self._position + _PIECE_BYTES * _MOST_PIECES_IN_A_TURN)
        while self._position < end:
            self._copy_piece(end)
        if end == flushed:
            self._log.write(sets.MOMENT_FRAME, moment.isoformat().encode())
        self._log_file.flush()
        os.fsync(self._log_file.fileno())
        self._db.execute(_ADVANCE, [self._position, self._slot])
        if base_has_ended and end == flushed:
            if self.as_of is None:
                (self.path / _BASE_DRAFT).rename(self.path / sets.BASE)
                sync_folder(self.path)
            self.as_of = moment
        return end == flushed

    def _require_in_place(self) -> None:
        """A file that has been deleted, or whose disk has been detached, would still take writes."""
        with suppress(FileNotFoundError):
            is_ours = os.path.samestat((self.path / sets.LOG).stat(), os.fstat(self._log_file.fileno()))
            needed = (sets.SECRET, sets.ABOUT, sets.BASE) if self.as_of else ()
            if is_ours and all((self.path / name).exists() for name in needed):
                return
        raise Unavailable("backup-failed", f"The backup in {self.path} is gone.")

    def _require_room(self) -> None:
        if places.room(self.path, self._cluster.folder) < FRAME_BYTES:
            raise Unavailable(
                "backup-failed", f"There is no more room for backups in {self.path.parent.parent}."
            )

    def _copy_keys(self) -> None:
        if (key_file := keys.text(self._key_path)) == self._key_file:
            return
        about = sets.About(
            key_file=key_file,
            passwords={role: self._cluster.password(role) for role in (OWNER_ROLE, SERVER_ROLE)},
            segment_bytes=self._segment_bytes,
        )
        with drafting(self.path / sets.ABOUT, replace=True) as file:
            writer = Writer(file, self.secret)
            writer.write(sets.ABOUT_FRAME, about.model_dump_json().encode())
            writer.end()
        self._key_file = key_file

    def _copy_piece(self, end: int) -> None:
        self._require_room()
        segment, offset = self._value(_SEGMENT_OF, self._position), self._position % self._segment_bytes
        length = min(end - self._position, self._segment_bytes - offset, _PIECE_BYTES)
        piece = self._value(_READ, segment, offset, length)
        if len(piece) != length:
            raise Unavailable("backup-failed", f"PostgreSQL's log segment {segment} is cut short.")
        self._log.write(sets.LOG_FRAME, segment.encode() + offset.to_bytes(4) + piece)
        self._position += length

    def _start_base(self, stack: ExitStack) -> None:
        self._errors = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 (The stack closes it.)
        options = ["--pgdata=-", "--format=tar", "--wal-method=none", "--checkpoint=fast", "--no-manifest"]
        address = (
            f"host=127.0.0.1 port={self._db.info.port} user={OWNER_ROLE} dbname={DATABASE} sslmode=disable"
        )
        self._program = stack.enter_context(
            subprocess.Popen(
                [self._cluster.program("pg_basebackup"), *options, "--no-password", f"--dbname={address}"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                env=os.environ | {"PGPASSWORD": self._cluster.password(OWNER_ROLE), "LC_ALL": "C"},
            )
        )
        self._base = stack.enter_context(ThreadPoolExecutor(1)).submit(self._copy_base)
        stack.callback(self._program.kill)

    def _copy_base(self) -> None:
        with drafting(self.path / _BASE_DRAFT, replace=True) as file:
            writer = Writer(file, self.secret)
            while self._program.stdout and (piece := self._program.stdout.read(FRAME_BYTES)):
                self._require_room()
                writer.write(sets.TAR_FRAME, piece)
            if self._program.wait():
                self._errors.seek(0)
                said = self._errors.read().decode(errors="replace").splitlines()
                cause = next((line for line in said if "error" in line), "pg_basebackup was stopped")
                raise Unavailable("backup-failed", f"{cause.rstrip('.')}.")
            writer.end()

    def _value(self, statement: str, *parameters: object) -> Any:
        [(value,)] = self._db.execute(statement, parameters, binary=True).fetchall()
        return value


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
