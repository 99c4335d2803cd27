"""Whether a person is on the exclusion register, and what that means for a prize."""

from dataclasses import dataclass
from datetime import datetime

from fairhall._internal.people import identities, name_doubts, register, shown_ids
from fairhall._internal.people.identities import Identity
from fairhall._internal.people.name_doubts import InDoubt, Question
from fairhall._internal.people.names import Match
from fairhall._internal.people.noted_refusals import Noted
from fairhall._internal.people.pacing import paced
from fairhall._internal.people.register import Entry
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import alerts, locks, trail
from fairhall._internal.store.locks import LockKind, Task
from fairhall._internal.store.pipeline import Loader, Plan, Step
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.secrets.keys import Keys

LOCK = locks.task(Task.EXCLUSIONS)
"""Whatever changes the register holds it."""
SHARED_LOCK = locks.shared(LockKind.TASK, Task.EXCLUSIONS.value)
"""Whatever ties an ID to an account holds it. Otherwise that and a new entry could each miss the other."""


@dataclass(frozen=True)
class Findings:
    entries: list[Entry]
    """The person's own, those that end last first."""
    doubts: dict[Question, Entry]
    """Near ones that no supervisor has decided."""


async def find(
    db: Reader, keys: Keys, person: Identity, *, ending_after: datetime, web_account_id: int | None = None
) -> Findings:
    """It looks under every name with which the person's document has been shown."""
    aliases = await shown_ids.aliases(db, keys, person)
    alike = [
        (entry, matches)
        async for entry in paced(await register.candidates(db, keys, aliases))
        if entry.ends_at > ending_after
        and (
            matches := {one: m for one in aliases if (m := entry.person.compare(one)) is not Match.DIFFERENT}
        )
    ]
    questions = {
        entry.id: [entry.question(alias, web_account_id) for alias in matches] for entry, matches in alike
    }
    decided = await name_doubts.decisions(db, keys, [one for asked in questions.values() for one in asked])
    found = Findings([], {})
    for entry, matches in alike:
        answers = [decided[question] for question in questions[entry.id] if question in decided]
        if Match.SAME in matches.values() or any(answers):
            found.entries.append(entry)
        elif not answers:
            found.doubts[questions[entry.id][0]] = entry
    return found


def note_enforced(plan: Plan, member: Staff, entry: Entry, **about: int | None) -> None:
    trail.record(plan, "exclusion-enforced", member.actor, member.venue_id, entry=entry.id, **about)


class _PrizeWithheld(Noted):
    def __init__(self, prize: str, entry: Entry, about: dict[str, int]) -> None:
        super().__init__(
            "excluded",
            "This person was on the exclusion register when they played, so the prize is not paid.",
        )
        self._prize, self._entry, self._about = prize, entry, about

    def note(self, plan: Plan, member: Staff) -> None:
        note_enforced(plan, member, self._entry, **self._about)
        whom = f"the person in entry {self._entry.id} of the register"
        alert = f"{self._prize} was refused to {whom}, who won it while excluded."
        alerts.raise_alert(plan, "excluded-claimant", str(self._about), alert)


async def check_payment(
    tx: Loader, claimant: Identity, prize: str, played_at: datetime, **about: int
) -> Step[list[Entry]]:
    """The step refuses a minor, and a prize from play during an exclusion. It gives the claimant's entries since."""
    found = await find(tx, tx.keys, claimant, ending_after=played_at)

    def decide(plan: Plan) -> list[Entry]:
        identities.require_adult(plan, claimant)
        for entry in found.entries:
            if entry.starts_at <= played_at and not entry.is_lifted:
                raise _PrizeWithheld(prize, entry, about)
        for question, entry in found.doubts.items():
            if not entry.is_lifted:
                raise InDoubt(question)
        return found.entries

    return decide


async def check_claim(
    tx: Loader, claimant: Identity, prize: str, played_at: datetime, **about: int
) -> Step[None]:
    """The step refuses as `check_payment` does. A prize from before an exclusion is its winner's, with an alert."""
    check = await check_payment(tx, claimant, prize, played_at, **about)

    def decide(plan: Plan) -> None:
        for entry in (entry for entry in check(plan) if entry.ends_at > plan.now):
            alert = f"{prize} is claimed by the person in entry {entry.id} of the register, who won it before then."
            alerts.raise_alert(plan, "excluded-claimant", str(about), alert)

    return decide
