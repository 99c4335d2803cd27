"""The ID that a player shows. It is stored only encrypted."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass, field

from fairhall._internal.accounts import numbers
from fairhall._internal.refusals import Forbidden
from fairhall._internal.store import trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.keys import Keys
from fairhall._internal.text import ascii_words
from fairhall._internal.venues.staff import Staff


@dataclass(frozen=True)
class Identity:
    name: str
    document: str
    number: str = field(repr=False)

    def encrypted(self, keys: Keys, subject: str) -> bytes:
        return keys.encrypt(json.dumps(asdict(self)).encode(), f"identity {subject}")

    @classmethod
    def decrypted(cls, keys: Keys, subject: str, box: bytes) -> "Identity":
        return cls(**json.loads(keys.decrypt(box, f"identity {subject}")))

    @property
    def masked(self) -> str:
        """The kind of ID, and the end of its number."""
        return f"{self.document} {numbers.masked(self.number[-3:])}"

    def differences(self, other: "Identity") -> list[str]:
        agrees = {
            "name": same_name(self.name, other.name),
            "number": plain(self.number) == plain(other.number),
        }
        return [part for part, is_same in agrees.items() if not is_same]


class WrongIdentity(Forbidden):
    """`details` go on the trail."""

    def __init__(self, sentence: str, shown: Identity, differences: list[str], **about: int) -> None:
        super().__init__("wrong-identity", sentence)
        self.details = {"shown": shown.masked, "differs_in": differences, **about}


@asynccontextmanager
async def noting_wrong_ones(store: Store, member: Staff) -> AsyncIterator[None]:
    """It goes round a command, because the note must outlive the refusal."""
    try:
        yield
    except WrongIdentity as wrong:
        await trail.record_alone(store, "wrong-identity", member.actor, member.venue_id, **wrong.details)
        raise


def same_name(one: str, other: str) -> bool:
    """Whatever their case, accents, punctuation and order, and with or without a middle initial."""
    words, others = ascii_words(one), ascii_words(other)
    if plain(one) == plain(other) or (words and "".join(words) == "".join(others)):
        return True
    (names, initials), (other_names, other_initials) = _names_and_initials(words), _names_and_initials(others)
    if not names or names != other_names:
        return False
    return initials == other_initials or (len(names) > 1 and not (initials and other_initials))


def _names_and_initials(words: list[str]) -> tuple[list[str], list[str]]:
    return sorted(w for w in words if len(w) > 1), sorted(w for w in words if len(w) == 1)


def plain(text: str) -> str:
    """Without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, text.casefold()))
