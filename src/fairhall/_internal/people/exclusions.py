"""The exclusion register: people who have asked to be kept out, or are barred, and the checks against it."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal, NamedTuple

from fairhall._internal.people import name_doubts, names
from fairhall._internal.people.identities import Holder, Identity, born_digest
from fairhall._internal.people.name_doubts import Question
from fairhall._internal.people.names import Match
from fairhall._internal.people.noted_refusals import Noted
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import alerts, events, locks, trail
from fairhall._internal.store.keys import Keys
from fairhall._internal.store.locks import Task
from fairhall._internal.store.pipeline import Loader, Plan, Step
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write
from fairhall._internal.venues.venues import OPERATOR

Kind = Literal["voluntary", "barred"]

LOCK = locks.task(Task.EXCLUSIONS)
"""Whatever changes the register holds it."""


@dataclass(frozen=True)
class RegisterEntry:
    id: int
    kind: Kind
    person: Holder
    starts_at: datetime
    ends_at: datetime
    """For a bar that was lifted, the moment of that."""

    def question(self, given: str, id_number: str = "", account_id: int | None = None) -> Question:
        return Question(
            f"the person in entry {self.id} of the register", self.person.name, given, id_number, account_id
        )


class _Row(NamedTuple):
    id: int
    kind: Kind
    person_box: bytes
    starts_at: datetime
    ends_at: datetime


_SELECT = """SELECT id, kind, person_box, starts_at, least(ends_at, lifted_at) AS ends_at
             FROM exclusions WHERE person_box <> '' AND"""
_BY_ID = Query[_Row, int](f"{_SELECT} id = $1")
_BORN = Query[_Row, Collection[bytes]](f"{_SELECT} born_digest = ANY ($1) ORDER BY ends_at DESC")
_ENDING_AFTER = Query[_Row, datetime](f"{_SELECT} least(ends_at, lifted_at) > $1 ORDER BY ends_at DESC")
_IN_FORCE = Query[_Row, int, int](
    f"{_SELECT} least(ends_at, lifted_at) > (SELECT steady_clock()) AND id < $1 ORDER BY id DESC LIMIT $2"
)
_LIST_ACCOUNT = Write[int, datetime](
    "UPDATE accounts SET listed_until = greatest(listed_until, $2), guarded = true WHERE id = $1"
)
_IS_LIFTED = Query[bool, int]("SELECT lifted_at IS NOT NULL FROM exclusions WHERE id = $1")


def place(entry_id: int) -> str:
    return f"exclusion {entry_id}"


async def by_id(db: Reader, keys: Keys, entry_id: int) -> RegisterEntry | None:
    row = await db.first(_BY_ID(entry_id))
    return _read(keys, row) if row else None


async def born_on(db: Reader, keys: Keys, days: Collection[date]) -> list[RegisterEntry]:
    """Past entries too, and those that end last first."""
    return [_read(keys, row) for row in await db.all(_BORN([born_digest(keys, day) for day in days]))]


async def in_force(db: Reader, keys: Keys, before: int, limit: int) -> list[RegisterEntry]:
    return [_read(keys, row) for row in await db.all(_IN_FORCE(before or 2**62, limit))]


def _read(keys: Keys, row: _Row) -> RegisterEntry:
    person = Holder.decrypted(keys, place(row.id), row.person_box)
    return RegisterEntry(row.id, row.kind, person, OPERATOR.local(row.starts_at), OPERATOR.local(row.ends_at))


async def is_surely_listed(tx: Loader, person: Holder) -> bool:
    """For where there is no supervisor to ask."""
    return any(
        entry.ends_at > tx.now and names.compare(entry.person.name, person.name) is Match.SAME
        for entry in await born_on(tx, tx.keys, [person.born_on])
    )


class Excluded(Noted):
    def __init__(
        self, sentence: str, entry: RegisterEntry, alert: str | None = None, /, **about: int | None
    ) -> None:
        super().__init__("excluded", sentence)
        self._entry, self._alert, self._about = entry, alert, about

    def note(self, plan: Plan, member: Staff) -> None:
        trail.record(
            plan, "exclusion-enforced", member.actor, member.venue_id, entry=self._entry.id, **self._about
        )
        # Or the same deposit could be made again without the ID.
        if account_id := self._about.get("account_id"):
            plan.write(_LIST_ACCOUNT(account_id, self._entry.ends_at))
            events.account_changed(plan, account_id)
        if self._alert:
            alerts.raise_alert(plan, "excluded-claimant", str(self._about), self._alert)


async def require_unlisted(tx: Loader, person: Identity, account_id: int | None, *, is_holder: bool) -> None:
    """Before a deposit to this account, or to a new one."""
    if entries := await _entries_of(tx, person, tx.now, account_id if is_holder else None):
        entry = entries[0]
        sentence = (
            f"This person is on the exclusion register until {OPERATOR.when(entry.ends_at)}. Take no deposit."
        )
        raise Excluded(sentence, entry, account_id=account_id)


async def check_claim(
    tx: Loader, claimant: Identity, prize: str, played_at: datetime, **about: int
) -> Step[None]:
    """A prize from play during an exclusion is refused. One from before it is still its winner's, with an alert."""
    entries = await _entries_of(tx, claimant, played_at, None)
    for entry in entries:
        if entry.starts_at <= played_at and not await tx.one(_IS_LIFTED(entry.id)):
            sentence = "This person was on the exclusion register when they played, so the prize is not paid."
            alert = f"{prize} was refused to the person in entry {entry.id} of the register, who won it while excluded."
            raise Excluded(sentence, entry, alert, **about)

    def decide(plan: Plan) -> None:
        for entry in (entry for entry in entries if entry.ends_at > plan.now):
            alert = f"{prize} is claimed by the person in entry {entry.id} of the register, who won it before then."
            alerts.raise_alert(plan, "excluded-claimant", str(about), alert)

    return decide


async def _entries_of(
    tx: Loader, person: Identity, since: datetime, web_account_id: int | None
) -> list[RegisterEntry]:
    """With no date of birth the whole register is read, and even the same name is a doubt."""

    def alike(entries: list[RegisterEntry]) -> list[tuple[RegisterEntry, Match]]:
        matches = (
            (entry, names.compare(entry.person.name, person.name))
            for entry in entries
            if entry.ends_at > since
        )
        return [(entry, match) for entry, match in matches if match is not Match.DIFFERENT]

    if person.born_on:
        found = alike(await born_on(tx, tx.keys, [person.born_on]))
    else:
        rows = await tx.all(_ENDING_AFTER(since))
        found = await asyncio.to_thread(lambda: alike([_read(tx.keys, row) for row in rows])) if rows else []
    if certain := [entry for entry, match in found if person.born_on and match is Match.SAME]:
        return certain
    id_number = "" if web_account_id else names.plain(person.number)
    return [
        entry
        for entry, _ in found
        if await name_doubts.is_same(tx, entry.question(person.name, id_number, web_account_id))
    ]
