"""Who a player is, and the ID that they show. Both are stored only encrypted."""

from dataclasses import dataclass, field
from datetime import date

from pydantic import TypeAdapter

from fairhall._internal.people import name_doubts, names
from fairhall._internal.people.name_doubts import Question
from fairhall._internal.people.names import Match
from fairhall._internal.people.noted_refusals import Noted
from fairhall._internal.refusals import Forbidden
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import locks, trail
from fairhall._internal.store.keys import Keys
from fairhall._internal.store.locks import Kind, Lock
from fairhall._internal.store.pipeline import Loader, Plan

ERASED = "Erased"
"""In place of a name whose box has been emptied."""


@dataclass(frozen=True)
class Holder:
    name: str
    born_on: date

    def age_on(self, day: date) -> int:
        return day.year - self.born_on.year - ((day.month, day.day) < (self.born_on.month, self.born_on.day))

    def encrypted(self, keys: Keys, place: str) -> bytes:
        return keys.encrypt(_HOLDER.dump_json(self), place)

    @classmethod
    def decrypted(cls, keys: Keys, place: str, box: bytes) -> "Holder":
        return _HOLDER.validate_json(keys.decrypt(box, place))


@dataclass(frozen=True)
class Identity:
    name: str
    document: str
    number: str = field(repr=False)
    born_on: date | None = None

    def encrypted(self, keys: Keys, subject: str) -> bytes:
        return keys.encrypt(_IDENTITY.dump_json(self, exclude_none=True), f"identity {subject}")

    @classmethod
    def decrypted(cls, keys: Keys, subject: str, box: bytes) -> "Identity":
        return (
            _IDENTITY.validate_json(keys.decrypt(box, f"identity {subject}")) if box else cls(ERASED, "", "")
        )

    @property
    def masked(self) -> str:
        """The kind of ID, and the end of its number."""
        return f"{self.document} •••• {self.number[-3:]}" if self.number else ""

    def differences(self, other: "Identity") -> list[str]:
        """Only in what both of them give."""
        agrees = {
            "name": names.compare(self.name, other.name) is Match.SAME,
            "number": not (self.number and other.number)
            or names.plain(self.number) == names.plain(other.number),
            "date of birth": not (self.born_on and other.born_on) or self.born_on == other.born_on,
        }
        return [part for part, is_same in agrees.items() if not is_same]


_HOLDER, _IDENTITY = TypeAdapter(Holder), TypeAdapter(Identity)


def born_digest(keys: Keys, born_on: date) -> bytes:
    """People are looked up by this, and then their names are compared."""
    return keys.digest("born", born_on.isoformat())


def lock(digest: bytes) -> Lock:
    return locks.exclusive(Kind.PERSON, digest.hex())


class WrongIdentity(Forbidden, Noted):
    def __init__(
        self,
        sentence: str,
        shown: Identity,
        differences: list[str],
        doubt: Question | None = None,
        /,
        **about: int,
    ) -> None:
        super().__init__("wrong-identity", sentence)
        self._details, self._doubt = {"shown": shown.masked, "differs_in": differences, **about}, doubt

    def note(self, plan: Plan, member: Staff) -> None:
        trail.record(plan, "wrong-identity", member.actor, member.venue_id, **self._details)
        if self._doubt:
            name_doubts.ask(plan, member, self._doubt)


async def require_match(
    tx: Loader, recorded: Identity, shown: Identity, whose: str, sentence: str, **about: int
) -> None:
    """`whose` completes "Is this…?" for a supervisor, who decides if the names are near and nothing else differs."""
    differences = recorded.differences(shown)
    if differences == ["name"] and names.compare(recorded.name, shown.name) is Match.NEAR:
        question = Question(whose, recorded.name, shown.name, names.plain(shown.number))
        if (is_same := await name_doubts.decision(tx, tx.keys, question)) is None:
            raise WrongIdentity(name_doubts.ADVICE, shown, differences, question, **about)
        if is_same:
            return
    if differences:
        raise WrongIdentity(sentence, shown, differences, **about)
