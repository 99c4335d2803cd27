"""Changes to the exclusion register, and their effect on the web accounts of those whom it names."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from fairhall._internal.people import exclusions, holders, name_doubts, names
from fairhall._internal.people.exclusions import Kind, RegisterEntry
from fairhall._internal.people.identities import Holder, born_digest
from fairhall._internal.people.name_doubts import Question
from fairhall._internal.people.names import Match
from fairhall._internal.refusals import Forbidden, Malformed
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import events, locks, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.idempotency import repeatable
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Composite, Loader, Plan, Step, run
from fairhall._internal.store.receipts import Retry
from fairhall._internal.store.sql import Write
from fairhall._internal.venues.venues import OPERATOR

OLDEST = 125


@dataclass(frozen=True)
class Enrolee:
    person: Holder
    kind: Kind
    term: timedelta | datetime
    """How long from now, or when it ends."""
    starts_at: datetime | None = None
    """For someone who was on another list before."""


@dataclass(frozen=True)
class Enrolled:
    entries: list[RegisterEntry]
    """The new ones. Nobody is added again for a term that the register already covers."""


_INSERT = Write[int, str, bytes, bytes, datetime, datetime, int](
    """INSERT INTO exclusions (id, kind, born_digest, person_box, starts_at, ends_at, staff_id)
       OVERRIDING SYSTEM VALUE VALUES ($1, $2, $3, $4, $5, $6, $7)"""
)
_LIFT = Write[int, datetime]("UPDATE exclusions SET lifted_at = $2 WHERE id = $1")
_SET_LISTED = Write[int, datetime | None](
    "UPDATE accounts SET listed_until = $2, guarded = true WHERE id = $1"
)


def check_birth_date(person: Holder, today: date) -> None:
    if not 0 <= person.age_on(today) <= OLDEST:
        raise Malformed("wrong-birth-date", "Check the date of birth.")


@repeatable
async def enrol(store: Store, retry: Retry, member: Staff, enrolee: Enrolee) -> Enrolled:
    if enrolee.kind == "barred" and not member.is_senior:
        raise Forbidden("supervisor-needed", "Only a supervisor or an administrator can bar someone.")
    return await run(store, Enrol(member, [enrolee]), retry)


@dataclass(frozen=True)
class Enrol(Command[tuple[list[RegisterEntry], Step[None]], Enrolled]):
    member: Staff
    enrolees: Sequence[Enrolee]

    def locks(self) -> list[Lock]:
        return [exclusions.LOCK]

    async def load(self, tx: Loader) -> tuple[list[RegisterEntry], Step[None]]:
        known, new = await _by_birth(tx, {one.person.born_on for one in self.enrolees}), []
        for entry_id, one in zip(
            await tx.new_ids("exclusions", len(self.enrolees)), self.enrolees, strict=True
        ):
            check_birth_date(one.person, OPERATOR.local(tx.now).date())
            ends_at = tx.now + one.term if isinstance(one.term, timedelta) else one.term
            starts_at = OPERATOR.local(min(one.starts_at or tx.now, tx.now))
            entry = RegisterEntry(entry_id, one.kind, one.person, starts_at, OPERATOR.local(ends_at))
            if not any(_covers(old, entry) for old in known[one.person.born_on]):
                known[one.person.born_on].append(entry)
                new.append(entry)
        return new, await _reach_web_accounts(tx, self.member, known)

    def decide(self, state: tuple[list[RegisterEntry], Step[None]], plan: Plan) -> Enrolled:
        (new, reach_web_accounts), member = state, self.member
        for entry in new:
            person = (
                born_digest(plan.keys, entry.person.born_on),
                entry.person.encrypted(plan.keys, exclusions.place(entry.id)),
            )
            plan.write(_INSERT(entry.id, entry.kind, *person, entry.starts_at, entry.ends_at, member.id))
            details = {"entry": entry.id, "exclusion": entry.kind, "until": OPERATOR.when(entry.ends_at)}
            trail.record(
                plan, "exclusion-enrolled", member.actor, member.venue_id, **details, _until=entry.ends_at
            )
        reach_web_accounts(plan)
        return Enrolled(new)


def _covers(old: RegisterEntry, new: RegisterEntry) -> bool:
    is_same = old.kind == new.kind and names.compare(old.person.name, new.person.name) is Match.SAME
    return is_same and old.starts_at <= new.starts_at and old.ends_at >= new.ends_at


async def lift(tx: Loader, member: Staff, bar: RegisterEntry) -> Step[None]:
    known = await _by_birth(tx, [bar.person.born_on])
    known[bar.person.born_on] = [
        replace(entry, ends_at=tx.now) if entry.id == bar.id else entry for entry in known[bar.person.born_on]
    ]
    reach_web_accounts = await _reach_web_accounts(tx, member, known)

    def decide(plan: Plan) -> None:
        plan.write(_LIFT(bar.id, plan.now))
        reach_web_accounts(plan)

    return decide


@dataclass(frozen=True)
class DecideDoubt(Composite[None]):
    """If it is about a web account's holder and the register, their play stops or resumes with the decision."""

    member: Staff
    doubt_id: int
    same: bool
    note: str

    def locks(self) -> list[Lock]:
        return [exclusions.LOCK]

    async def load(self, tx: Loader) -> Step[None]:
        question, settle = await name_doubts.settle(tx, self.member, self.doubt_id, self.same, self.note)
        account = await holders.of(tx, tx.keys, question.account_id) if question.account_id else None
        if account is None:
            return settle
        known = await _by_birth(tx, [account.holder.born_on])
        reach_web_accounts = await _reach_web_accounts(tx, self.member, known, {question: self.same})

        def decide(plan: Plan) -> None:
            settle(plan)
            reach_web_accounts(plan)

        return decide


async def _by_birth(tx: Loader, days: Collection[date]) -> dict[date, list[RegisterEntry]]:
    known: dict[date, list[RegisterEntry]] = {day: [] for day in days}
    for entry in await exclusions.born_on(tx, tx.keys, days):
        known[entry.person.born_on].append(entry)
    return known


async def _reach_web_accounts(
    tx: Loader,
    member: Staff,
    known: dict[date, list[RegisterEntry]],
    just_decided: Mapping[Question, bool] = {},
) -> Step[None]:
    """Bring the accounts of all who were born on these days into line with these entries, and ask about near names."""
    listed: dict[int, datetime | None] = {}
    doubts = []
    for account in await holders.born_on(tx, tx.keys, known):
        ends = []
        for entry in known[account.holder.born_on]:
            match = names.compare(entry.person.name, account.holder.name)
            is_same: bool | None = match is Match.SAME
            if match is Match.NEAR:
                question = entry.question(account.holder.name, account_id=account.id)
                is_same = just_decided.get(question, await name_doubts.decision(tx, tx.keys, question))
                if is_same is None and account.is_funded and not account.closed_at and entry.ends_at > tx.now:
                    doubts.append(question)
            if is_same:
                ends.append(entry.ends_at)
        if ends or any(question.account_id == account.id for question in just_decided):
            listed[account.id] = max(ends, default=None)
    await tx.lock(map(locks.account, listed))

    def decide(plan: Plan) -> None:
        for account_id, until in listed.items():
            plan.write(_SET_LISTED(account_id, until))
            events.account_changed(plan, account_id)
        for question in doubts:
            name_doubts.ask(plan, member, question)

    return decide
