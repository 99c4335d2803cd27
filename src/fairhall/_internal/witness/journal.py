"""All that a witness keeps, in one SQLite file. Its key is in it too, so that the key cannot outlive its memory."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from fairhall._internal.files import write_private
from fairhall._internal.proof import encoding
from fairhall._internal.proof.keyring import Keyring
from fairhall._internal.proof.witnessing import Sealed, SealRequest, Statement
from fairhall._internal.refusals import Refusal, Unavailable

FILE = "witness.sqlite"
AT = "stream = ? AND epoch = ? AND number = ?"
_VERSION = 1

_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS identity (only_row PRIMARY KEY CHECK (only_row = 1), private_key NOT NULL);
    -- `request` is the operator's signed text, and `statement` the answer that it was given.
    CREATE TABLE IF NOT EXISTS seals (
        stream, epoch, number, commitment UNIQUE, request, statement, signed_at, is_published DEFAULT 0,
        UNIQUE (stream, epoch, number)
    );
    CREATE INDEX IF NOT EXISTS seals_by_number ON seals (stream, number);
    CREATE INDEX IF NOT EXISTS unpublished ON seals (signed_at) WHERE NOT is_published;
    -- The signed header of each record that was read. `is_valid` if it replayed.
    CREATE TABLE IF NOT EXISTS records (
        stream, epoch, number, status, is_valid, beacon_due_at, header, signature, UNIQUE (stream, epoch, number)
    );
    CREATE INDEX IF NOT EXISTS records_by_number ON records (stream, number);
    CREATE INDEX IF NOT EXISTS records_by_beacon ON records (beacon_due_at);
    CREATE TABLE IF NOT EXISTS totals (
        stream, day, replayed, witnessed, void, sales_cents, prizes_cents, PRIMARY KEY (stream, day)
    );
    -- How far each stream has been read, and the numbers before there that were not to be had.
    CREATE TABLE IF NOT EXISTS cursors (stream PRIMARY KEY, epoch, number);
    CREATE TABLE IF NOT EXISTS gaps (stream, epoch, number, last, UNIQUE (stream, epoch, number));
    -- What the server calls each stream. Nobody signs these.
    CREATE TABLE IF NOT EXISTS names (stream PRIMARY KEY, name);
    CREATE TABLE IF NOT EXISTS faults (
        id INTEGER PRIMARY KEY AUTOINCREMENT, at, code, stream, epoch, number, sentence,
        UNIQUE (code, stream, epoch, number)
    );
    PRAGMA user_version = {_VERSION};
    COMMIT"""


class Place(NamedTuple):
    stream: str
    epoch: int
    number: int

    def __str__(self) -> str:
        return f"Number {self.number} of {self.stream}" + (
            f" in epoch {self.epoch}" if self.epoch > 1 else ""
        )


class SignedSeal(NamedTuple):
    seal: Sealed
    statement: Statement

    @property
    def place(self) -> Place:
        return Place(self.seal.stream, self.seal.epoch, self.seal.number)


class Journal:
    def __init__(self, folder: Path) -> None:
        file, key_file = folder / FILE, folder / encoding.KEY_FILE
        try:
            if key_file.exists() and not file.exists():
                raise Refusal(
                    "not-a-witness", f"{folder} has a {key_file.name} and no {FILE}. Use a new folder."
                )
            write_private(file, "")
            self._db = sqlite3.connect(file, isolation_level=None, timeout=10)
            if self.value("PRAGMA user_version") > _VERSION:
                raise Refusal("database-newer", f"{file} was written by a newer Fairhall.")
            # With these, a commit is on the disk before it returns. macOS needs the last.
            self._db.executescript(
                f"PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; {_SCHEMA}"
            )
            self.run(
                "INSERT OR IGNORE INTO identity (only_row, private_key) VALUES (1, ?)",
                Ed25519PrivateKey.generate().private_bytes_raw(),
            )
            self.signer = Ed25519PrivateKey.from_private_bytes(self.value("SELECT private_key FROM identity"))
            self.pem = encoding.write_key(Keyring(self.signer.public_key()))
            write_private(key_file, self.pem, replace=True)
            key_file.chmod(0o644)
        except (OSError, sqlite3.Error) as error:
            raise Unavailable(
                "unwritable", f"Cannot use {file}: {getattr(error, 'strerror', error)}."
            ) from None

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """It shuts out any other process on the same file from its start, so what is read in it stays true."""
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    def run(self, statement: str, *arguments: object) -> list[Any]:
        return self._db.execute(statement, arguments).fetchall()

    def value(self, statement: str, *arguments: object) -> Any:
        """The first column of the first row, if there is one."""
        return next((row[0] for row in self.run(statement, *arguments)), None)

    def seals(self, where: str, *arguments: object) -> list[SignedSeal]:
        return [
            SignedSeal(
                SealRequest.model_validate_json(request).seal, Statement.model_validate_json(statement)
            )
            for request, statement in self.run(
                f"SELECT request, statement FROM seals WHERE {where}", *arguments
            )
        ]

    def seals_of(self, place: Place, commitment: str) -> list[SignedSeal]:
        """A round is known both by its place and by the commitment that its players were shown."""
        return self.seals(f"({AT}) OR commitment = ?", *place, commitment)

    def has_record(self, place: Place) -> bool:
        return bool(self.run(f"SELECT 1 FROM records WHERE {AT}", *place))

    def report(self, code: str, place: Place, sentence: str) -> None:
        self.run(
            """INSERT OR IGNORE INTO faults (id, at, code, stream, epoch, number, sentence)
               VALUES (NULL, ?, ?, ?, ?, ?, ?)""",
            time.time(),
            code,
            *place,
            sentence,
        )

    def withdraw(self, code: str, place: Place) -> None:
        """Only for something that was missing and has come."""
        self.run(f"DELETE FROM faults WHERE code = ? AND {AT}", code, *place)
