"""The operator's signed word that it gave up its witness, and the check that no round went without one otherwise."""

import re
from base64 import b64decode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Self

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from fairhall._internal.proof import encoding, scratch
from fairhall._internal.proof.keyring import GRACE_SECONDS, Keyring
from fairhall._internal.proof.record import Header, Hex, Part, Time, canonical, seconds
from fairhall._internal.proof.witnessing import has_signed

FILES = "witness-removal-*.pem"
"""In a folder of records."""

_LABEL = "FAIRHALL WITNESS REMOVAL"
_PURPOSE = b"fairhall witness removal\n"
_SIGNATURE_BYTES = 64


class Removal(Part):
    at: Time
    """Rounds that were sealed from then on had no witness."""
    signed_at: Time
    key_id: Hex
    witness_key_id: Hex

    def signed(self, signer: Ed25519PrivateKey) -> bytes:
        text = canonical(self.model_dump())
        return signer.sign(_PURPOSE + text) + text

    @classmethod
    def checked(cls, statement: bytes, ring: Keyring) -> Self | None:
        """None unless a key of this installation signed it while that key was in use."""
        signature, text = statement[:_SIGNATURE_BYTES], statement[_SIGNATURE_BYTES:]
        removal = cls.model_validate_json(text)
        known = ring.by_id.get(removal.key_id)
        if not (known and has_signed(known.key, signature.hex(), _PURPOSE + canonical(removal.model_dump()))):
            return None
        retired = known.retired_at_seconds
        is_late = retired and seconds(removal.signed_at) > retired + GRACE_SECONDS
        return None if is_late or removal.at > removal.signed_at else removal


def file_name(statement: bytes) -> str:
    """The signature keeps apart the removals of an installation that was restored."""
    return FILES.replace("*", statement[:4].hex())


def write(statement: bytes) -> str:
    return encoding.write_block(_LABEL, statement)


def read(pems: Iterable[bytes], ring: Keyring) -> list[Removal]:
    """Oldest first. One that is not genuine is left out, and so excuses no round."""
    found = set()
    for pem in pems:
        for body in re.findall(f"-----BEGIN {_LABEL}-----([^-]*)-----END".encode(), pem):
            with suppress(ValueError):
                found.add(Removal.checked(b64decode(body), ring))
    return sorted(filter(None, found), key=lambda removal: (removal.at, removal.signed_at))


_SCHEMA = """
    CREATE TABLE witnessed (stream, epoch, number, sealed_at);
    CREATE INDEX by_place ON witnessed (stream, epoch, number);
    CREATE INDEX by_time ON witnessed (sealed_at);
    CREATE TABLE unwitnessed (stream, epoch, number, sealed_at, UNIQUE (stream, epoch, number));
    CREATE TABLE removals (at PRIMARY KEY)"""
# The witness is the whole installation's, so a round of any stream counts. In a round's own stream the order of the
# chain counts too, because a time can be backdated.
_UNEXCUSED = """
    SELECT stream, count(*), min(number), max(number) FROM unwitnessed u
    WHERE coalesce((SELECT max(at) FROM removals WHERE at <= u.sealed_at), '') < max(
        coalesce((SELECT max(sealed_at) FROM witnessed WHERE sealed_at < u.sealed_at), ''),
        coalesce((
            SELECT sealed_at FROM witnessed WHERE stream = u.stream AND (epoch, number) < (u.epoch, u.number)
            ORDER BY epoch DESC, number DESC LIMIT 1
        ), '')
    ) GROUP BY stream, epoch ORDER BY stream, epoch"""


class Lapses:
    """Finds rounds that were drawn with no witness after one that had it. Takes valid headers in any order."""

    def __init__(self, removals: Iterable[Removal]) -> None:
        self._db = scratch.tables(self, _SCHEMA)
        self._db.executemany("INSERT OR IGNORE INTO removals (at) VALUES (?)", [[one.at] for one in removals])

    def add(self, header: Header) -> None:
        if not ((chain := header.chain) and header.seal):
            return
        row = chain.stream, chain.epoch, chain.number, header.seal.sealed_at
        if header.format > 1:
            self._db.execute(
                "INSERT INTO witnessed (stream, epoch, number, sealed_at) VALUES (?, ?, ?, ?)", row
            )
        elif header.status == "finished":
            self._db.execute(
                "INSERT OR IGNORE INTO unwitnessed (stream, epoch, number, sealed_at) VALUES (?, ?, ?, ?)",
                row,
            )

    def sentences(self) -> Iterator[str]:
        for stream, count, first, last in self._db.execute(_UNEXCUSED):
            rounds = f"Number {first} of {stream} was"
            if count > 1:
                rounds = f"{count:,} rounds of {stream}, from number {first} to {last}, were"
            yield f"{rounds} drawn with no witness, after a round that had one, and no signed removal stands between."
