"""Turn a set back into a cluster: unpack the base, lay the log beside it, and let PostgreSQL recover."""

import io
import re
import shutil
import tarfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import psycopg

from fairhall._internal.refusals import Malformed, Unavailable
from fairhall._internal.store.backup import contents, places, sets
from fairhall._internal.store.backup.envelope import CutShort, Reader, damaged
from fairhall._internal.store.install.cluster import OWNER_ROLE, Cluster
from fairhall._internal.store.secrets import keys

TRIAL = "backup.trial"
_PLACE_BYTES = 24 + 4  # A piece of log begins with its segment's name and its offset there.


@dataclass(frozen=True)
class Replayed:
    as_of: datetime
    shortfall: str | None
    """Why it stops before the end of its log, if it does."""


@contextmanager
def replayed(
    one: Path, secret: str, about: sets.About, draft: Cluster, progress: Callable[[], None]
) -> Iterator[tuple[psycopg.Connection, Replayed]]:
    """The draft runs for as long as the block does."""
    draft.data.mkdir(mode=0o700, parents=True)
    with (one / sets.BASE).open("rb") as file:
        stream = io.BufferedReader(_Joined(Reader(file, secret).frames(), progress))
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            archive.extractall(draft.data, filter="data")
        stream.read()  # Only its last frame shows that the file is whole.
    promised, shortfall = _lay_log(one, secret, about, draft.data / "pg_wal")
    draft.recover(about.passwords)
    with draft.in_use(), psycopg.connect(draft.url(OWNER_ROLE), autocommit=True) as db:
        [(as_of,)] = db.execute(contents.NEWEST_MOMENT).fetchall()
        if promised and as_of < promised:
            shortfall = "PostgreSQL could not replay all of this backup's log."
        yield db, Replayed(as_of, shortfall)


def _lay_log(one: Path, secret: str, about: sets.About, folder: Path) -> tuple[datetime | None, str | None]:
    """Gives the last moment that the log vouches for, and the damage that ended it, if any."""
    promised = None
    with (one / sets.LOG).open("rb") as file:
        reader = Reader(file, secret)
        try:
            for kind, data in reader.frames():
                if kind == sets.MOMENT_FRAME:
                    promised = datetime.fromisoformat(data.decode())
                    continue
                if not re.fullmatch(rb"[0-9A-F]{24}", data[:24]):
                    raise damaged("its log names no segment")
                (path := folder / data[:24].decode()).touch(mode=0o600)
                with path.open("r+b") as segment:
                    segment.truncate(about.segment_bytes)
                    segment.seek(int.from_bytes(data[24:_PLACE_BYTES]))
                    segment.write(data[_PLACE_BYTES:])
        except CutShort:
            pass  # A log has no last frame. It ends where its server did.
        except Malformed as fault:
            return promised, f"{fault.sentence} Its log was replayed only that far."
    return promised, None


def try_restoring(one: Path, secret: str, cluster: Cluster) -> None:
    """Restore a set inside the data folder, read its ledger, and throw it away."""
    with psycopg.connect(cluster.url(OWNER_ROLE)) as live:
        [(needed,)] = live.execute("SELECT sum(pg_database_size(oid))::bigint FROM pg_database").fetchall()

    def require_room(needed: int = 0) -> None:
        if places.room(cluster.folder, cluster.folder) < needed:
            raise Unavailable("backup-failed", "The data's disk has no room for it.")

    clear_trial(cluster)
    require_room(2 * needed)
    try:
        about = sets.read_about(one, secret)
        with replayed(one, secret, about, cluster.draft(TRIAL), require_room) as (db, reached):
            [(fingerprint, imbalance)] = db.execute(
                "SELECT key_fingerprint, (SELECT sum(amount_cents) FROM ledger_entries) FROM installation"
            ).fetchall()
    finally:
        clear_trial(cluster)
    if reached.shortfall:
        raise Unavailable("backup-failed", reached.shortfall)
    if imbalance or fingerprint != keys.parse(about.key_file, "The backup's key file").fingerprint:
        raise damaged("its ledger does not balance" if imbalance else "its key file is not its database's")


def clear_trial(cluster: Cluster) -> None:
    trial = cluster.draft(TRIAL)
    trial.stop()
    shutil.rmtree(trial.folder, ignore_errors=True)


class _Joined(io.RawIOBase):
    """Frames' data, read as one file."""

    def __init__(self, frames: Iterator[tuple[bytes, bytes]], progress: Callable[[], None]) -> None:
        self._frames, self._progress, self._frame = frames, progress, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (count := self._frame.readinto(buffer)) and (frame := next(self._frames, None)):
            self._frame = io.BytesIO(frame[1])
            self._progress()
        return count
