"""The keys that an installation has signed with, each vouched for by the one before.

docs/reference/records.md has the form.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from fairhall._internal.proof.record import key_id
from fairhall._internal.refusals import Malformed

GRACE_SECONDS = 600
"""Nodes take up a new key within seconds of each other. A round that opened later than this cannot have the old one."""

_PURPOSE = b"fairhall key change\n"
_SIGNED_BYTES = 72


@dataclass(frozen=True)
class KeyChange:
    statement: bytes
    """The old key, the new key and the time, and then each key's signature."""

    @classmethod
    def make(cls, old: Ed25519PrivateKey, new: Ed25519PrivateKey, at_seconds: int) -> "KeyChange":
        signed = (
            old.public_key().public_bytes_raw() + new.public_key().public_bytes_raw() + at_seconds.to_bytes(8)
        )
        return cls(signed + old.sign(_PURPOSE + signed) + new.sign(_PURPOSE + signed))

    @classmethod
    def checked(cls, statement: bytes) -> "KeyChange":
        change, signed = cls(statement), _PURPOSE + statement[:_SIGNED_BYTES]
        try:
            change.old.verify(statement[_SIGNED_BYTES:-64], signed)
            change.new.verify(statement[-64:], signed)
        except (InvalidSignature, ValueError):
            raise Malformed(
                "wrong-key-change", "A change of key is not signed by both of its keys."
            ) from None
        return change

    @property
    def old(self) -> Ed25519PublicKey:
        return Ed25519PublicKey.from_public_bytes(self.statement[:32])

    @property
    def new(self) -> Ed25519PublicKey:
        return Ed25519PublicKey.from_public_bytes(self.statement[32:64])

    @property
    def at_seconds(self) -> int:
        """Since 1970."""
        return int.from_bytes(self.statement[64:_SIGNED_BYTES])


class KnownKey(NamedTuple):
    key: Ed25519PublicKey
    retired_at_seconds: int | None


@dataclass(frozen=True)
class Keyring:
    trusted: Ed25519PublicKey
    """The key that the reader has reason to trust, whether it is the first, the present one or any between."""
    changes: Sequence[KeyChange] = ()
    """In order. They must make one unbroken line that the trusted key is on."""

    def __post_init__(self) -> None:
        line = (
            [self.changes[0].old, *(change.new for change in self.changes)]
            if self.changes
            else [self.trusted]
        )
        is_unbroken = all(before.new == after.old for before, after in pairwise(self.changes))
        if not (is_unbroken and self.trusted in line and len(set(map(key_id, line))) == len(line)):
            raise Malformed("wrong-key-change", "The changes of key do not make one line that the key is on.")

    @property
    def present(self) -> Ed25519PublicKey:
        return self.changes[-1].new if self.changes else self.trusted

    @cached_property
    def by_id(self) -> dict[str, KnownKey]:
        retired = {key_id(change.old): KnownKey(change.old, change.at_seconds) for change in self.changes}
        return retired | {key_id(self.present): KnownKey(self.present, None)}

    def extended(self, others: Iterable["Keyring"]) -> "Keyring":
        """With what others know of this line. One that disagrees with what is already known adds nothing."""
        longest = self
        for other in others:
            known = list(longest.changes)
            if key_id(self.trusted) in other.by_id and list(other.changes[: len(known)]) == known:
                longest = Keyring(self.trusted, other.changes)
        return longest

    def has_signed(self, signature: bytes, text: bytes) -> bool:
        """With any of its keys."""
        for known in reversed(self.by_id.values()):
            try:
                known.key.verify(signature, text)
            except InvalidSignature:
                continue
            return True
        return False
