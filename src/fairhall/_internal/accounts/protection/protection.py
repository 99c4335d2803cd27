"""What a player sets to protect themselves: limits on deposits and losses, an exclusion, and a reminder.

All of it is read and changed under the account's lock, so wagers that race cannot pass a limit together.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import groupby
from typing import Literal, NamedTuple, TypeVar

from fairhall._internal.accounts import disputed_sums
from fairhall._internal.accounts.accounts import ENDS_SQL, Account, Presented, load_presented
from fairhall._internal.accounts.seats import seats
from fairhall._internal.accounts.seats.seats import Seat
from fairhall._internal.ledger.reading import SUBJECT_SQL
from fairhall._internal.money import dollars
from fairhall._internal.people import exclusion_ends, identification, register_changes, shown_ids
from fairhall._internal.people.identities import Identity
from fairhall._internal.refusals import Refusal
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import events, locks, trail
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan, ReadBack, Step
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import PLANNED_APART, Query, Write
from fairhall._internal.venues.venues import Venue

State = TypeVar("State")

LimitKind = Literal["deposit", "loss"]
Days = Literal[1, 7, 30]
Term = Literal[1, 7, 30, 183, 365, 730, 1095]
Minutes = Literal[15, 30, 60]

COOLING_OFF = timedelta(hours=24)

_SPANS = {1: "24 hours", 7: "7 days", 30: "30 days"}
_COUNTED = {
    "deposit": "t.kind = 'deposit' OR (t.kind = 'reversal' AND amount_cents < 0)",
    "loss": "t.game IS NOT NULL",
}
# A refund or a reversal frees no more than what it undoes has used of the same stretch of time.
_USES = {
    "deposit": "greatest(sum(amount_cents), 0)",
    "loss": "CASE WHEN t.kind = 'prize' THEN -sum(amount_cents) ELSE greatest(-sum(amount_cents), 0) END",
}


@dataclass(frozen=True)
class Limit:
    """A loss is stakes less prizes and refunds. From `loosens_at` it is `loosened_cents`, and null is no limit."""

    kind: LimitKind
    days: int
    cents: int
    left_cents: int
    loosens_at: datetime | None
    loosened_cents: int | None


@dataclass(frozen=True)
class Protection:
    limits: list[Limit]
    excluded_until: datetime | None
    reminder_minutes: int

    def require_room(self, kind: LimitKind, cents: int) -> None:
        """A stake is refused to the player, at their own screen. A deposit is refused to a cashier."""
        who, whose = (
            ("You are excluded", "your") if kind == "loss" else ("This player is excluded", "the player's")
        )
        if self.excluded_until:
            raise Refusal(
                "self-excluded",
                f"{who} {exclusion_ends.in_words(self.excluded_until)}. The balance can still be cashed out.",
            )
        for limit in sorted(self.limits, key=lambda limit: limit.left_cents):
            if limit.kind == kind and cents > limit.left_cents:
                raise Refusal(
                    f"{kind}-limit",
                    f"That would pass {whose} own {kind} limit of {dollars(limit.cents)} in {_SPANS[limit.days]}. "
                    f"{dollars(limit.left_cents)} is left.",
                )


class _Setting(NamedTuple):
    account_id: int
    excluded_until: datetime | None
    reminder_minutes: int
    kind: LimitKind | None
    days: int | None
    cents: int | None
    loosens_at: datetime | None
    loosened_cents: int | None
    used_cents: int | None


def _used_sql(kind: LimitKind) -> str:
    """The inner query walks back from the newest line, and stops at the first that is too old, if any is."""
    start = "$2::timestamptz - l.days * interval '24 hours'"
    lines = """FROM ledger_entries e JOIN ledger_transactions t ON t.id = transaction_id
               WHERE account = 'player:' || a.id"""
    return f"""(SELECT coalesce(sum(cents), 0)::bigint FROM (
        SELECT {_USES[kind]} AS cents {lines} AND ({_COUNTED[kind]}) AND line > coalesce((
            SELECT line {lines} AND line IS NOT NULL AND t.at <= {start} AND a.opened_at <= {start}
            ORDER BY line DESC LIMIT 1
        ), 0) GROUP BY {SUBJECT_SQL}, t.kind = 'prize'
    ) subjects)"""


_SETTINGS = Query[_Setting, list[int], datetime](
    f"""SELECT a.id AS account_id, {ENDS_SQL} AS excluded_until, reminder_minutes,
               l.kind, days, cents, loosens_at, loosened_cents,
               CASE l.kind WHEN 'loss' THEN {_used_sql("loss")} WHEN 'deposit' THEN {_used_sql("deposit")} END
                   AS used_cents
        FROM accounts a LEFT JOIN LATERAL (
            SELECT * FROM account_limits WHERE account_id = a.id {PLANNED_APART}
        ) l ON true WHERE a.id = ANY ($1) ORDER BY a.id, l.kind, days"""
)


_FOR_STAKES = Query[_Setting, list[int], datetime, bool](
    f"""SELECT a.id AS account_id, {ENDS_SQL} AS excluded_until, reminder_minutes,
               l.kind, days, cents, loosens_at, loosened_cents,
               CASE WHEN l.kind IS NOT NULL THEN {_used_sql("loss")} END AS used_cents
        FROM accounts a LEFT JOIN LATERAL (
            SELECT * FROM account_limits WHERE account_id = a.id AND kind = 'loss' AND $3 {PLANNED_APART}
        ) l ON true WHERE a.id = ANY ($1) AND guarded ORDER BY a.id, days"""
)


async def read(db: Reader, account_id: int, venue: Venue, now: datetime) -> Protection:
    return _protection(await db.all(_SETTINGS([account_id], now)), venue, now)


async def for_play(
    db: Reader, venues: Mapping[int, Venue], now: datetime, *, with_limits: bool
) -> dict[int, Protection]:
    """For those of these accounts that are guarded: any exclusion, and perhaps the limits on losses."""
    rows = await db.all(_FOR_STAKES(list(venues), now, with_limits)) if venues else []
    return {
        key: _protection(list(own), venues[key], now)
        for key, own in groupby(rows, lambda row: row.account_id)
    }


def _protection(rows: list[_Setting], venue: Venue, now: datetime) -> Protection:
    limits = []
    for *_, kind, days, cents, loosens_at, loosened, used in rows:
        if loosens_at and loosens_at <= now:
            cents, loosens_at, loosened = loosened, None, None
        if kind and days and cents is not None:
            left = max(0, cents - max(0, used or 0))
            limits.append(
                Limit(
                    kind=kind,
                    days=days,
                    cents=cents,
                    left_cents=left,
                    loosens_at=loosens_at and venue.local(loosens_at),
                    loosened_cents=loosened,
                )
            )
    until = rows[0].excluded_until
    return Protection(limits, venue.local(until) if until and until > now else None, rows[0].reminder_minutes)


@dataclass(kw_only=True)
class _NewLimit:
    account_id: int
    kind: str
    days: int
    cents: int | None
    loosens_at: datetime | None
    loosened_cents: int | None


_SET_LIMIT = Write[_NewLimit](
    """INSERT INTO account_limits (account_id, kind, days, cents, loosens_at, loosened_cents)
       VALUES ($account_id, $kind, $days, $cents, $loosens_at, $loosened_cents)
       ON CONFLICT (account_id, kind, days) DO UPDATE
       SET cents = $cents, loosens_at = $loosens_at, loosened_cents = $loosened_cents"""
)
_EXCLUDE = Write[int, datetime](
    "UPDATE accounts SET excluded_until = greatest(excluded_until, $2) WHERE id = $1"
)
_SET_REMINDER = Write[int, int]("UPDATE accounts SET reminder_minutes = $2 WHERE id = $1")


@dataclass(frozen=True)
class _Protect(Command[State, Protection]):
    """By the player at their own screen, or by a counter to which they have given their PIN."""

    actor: str
    whose: Seat | Presented

    def locks(self) -> list[Lock]:
        return [locks.account(self.whose.account_id if isinstance(self.whose, Seat) else self.whose.id)]

    async def _account(self, tx: Loader) -> Account:
        whose = self.whose
        return await (seats.load(tx, whose) if isinstance(whose, Seat) else load_presented(tx, whose))

    def _changed(self, plan: Plan, account: Account, kind: str, /, **details: object) -> ReadBack[Protection]:
        plan.write(disputed_sums.GUARD(account.id))
        if isinstance(self.whose, Seat):
            seats.note_activity(plan, self.whose.token_digest)
        trail.record(plan, kind, self.actor, account.venue.id, account_id=account.id, **details)
        events.account_changed(plan, account.id)
        return ReadBack(lambda db: read(db, account.id, account.venue, plan.now))


class _Adjust(_Protect[tuple[Account, Protection]]):
    async def load(self, tx: Loader) -> tuple[Account, Protection]:
        account = await self._account(tx)
        return account, await read(tx, account.id, account.venue, tx.now)


@dataclass(frozen=True)
class SetLimit(_Adjust):
    """A tighter limit holds at once. A looser one, or none, waits a day."""

    kind: LimitKind
    days: Days
    cents: int | None

    def decide(self, state: tuple[Account, Protection], plan: Plan) -> ReadBack[Protection]:
        (account, found), kind, days, cents = state, self.kind, self.days, self.cents
        old = next((limit for limit in found.limits if (limit.kind, limit.days) == (kind, days)), None)
        if old and (cents is None or cents > old.cents):
            asked_before = old.loosens_at if old.loosened_cents == cents else None
            row = _NewLimit(
                account_id=account.id,
                kind=kind,
                days=days,
                cents=old.cents,
                loosens_at=asked_before or plan.now + COOLING_OFF,
                loosened_cents=cents,
            )
            plan.write(_SET_LIMIT(row))
        else:
            row = _NewLimit(
                account_id=account.id, kind=kind, days=days, cents=cents, loosens_at=None, loosened_cents=None
            )
            plan.write(_SET_LIMIT(row))
        return self._changed(
            plan, account, "limit-set", limit=kind, days=days, old_cents=old and old.cents, new_cents=cents
        )


class _Excluding(NamedTuple):
    account: Account
    until: datetime
    register_steps: list[Step[None]]


@dataclass(frozen=True)
class Exclude(_Protect[_Excluding]):
    """It can only be made longer. What is paid for plays on. A player whose ID is known goes on the register."""

    days: Term
    cashier: Staff | None = None
    shown: Identity | None = None

    async def load(self, tx: Loader) -> _Excluding:
        account, until = await self._account(tx), tx.now + timedelta(days=self.days)
        steps: list[Step[None]] = []
        if self.cashier and self.shown:
            identified = await identification.identify(tx, self.cashier, account.id, self.shown)
            ids, steps = identified.ids, [identified.record]
        else:
            ids = await shown_ids.of_account(tx, tx.keys, account.id)
        if owner := shown_ids.owner(ids):
            enrolled = await register_changes.of_self_excluded(
                tx, owner, until, actor=self.actor, venue_id=account.venue.id
            )
            steps.append(enrolled.record)
        return _Excluding(account, until, steps)

    def decide(self, state: _Excluding, plan: Plan) -> ReadBack[Protection]:
        account, until, register_steps = state
        plan.write(_EXCLUDE(account.id, until))
        for step in register_steps:
            step(plan)
        return self._changed(plan, account, "self-excluded", days=self.days, _until=until.isoformat())


@dataclass(frozen=True)
class SetReminder(_Adjust):
    minutes: Minutes

    def decide(self, state: tuple[Account, Protection], plan: Plan) -> Protection:
        account, found = state
        plan.write(_SET_REMINDER(account.id, self.minutes))
        return replace(found, reminder_minutes=self.minutes)
