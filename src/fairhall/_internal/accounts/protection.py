"""What a player sets to protect themselves: limits on deposits and losses, an exclusion, and a reminder.

All of it is read and changed under the account's lock, so wagers that race cannot pass a limit together.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from fairhall._internal.accounts.accounts import Locked
from fairhall._internal.ledger import chart
from fairhall._internal.ledger.reading import SUBJECT_SQL
from fairhall._internal.money import dollars
from fairhall._internal.refusals import Refusal
from fairhall._internal.store import events, locking, trail
from fairhall._internal.store.database import Reader, Tx, one
from fairhall._internal.venues.venues import Venue

Kind = Literal["deposit", "loss"]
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

    kind: Kind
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

    def require_room(self, kind: Kind, cents: int) -> None:
        """A stake is refused to the player, at their own screen. A deposit is refused to a cashier."""
        who, whose = (
            ("You have excluded yourself", "your")
            if kind == "loss"
            else ("This player has excluded themselves", "the player's")
        )
        if self.excluded_until:
            raise Refusal(
                "self-excluded",
                f"{who} until {self.excluded_until:%Y-%m-%d at %H:%M}. The balance can still be cashed out.",
            )
        for limit in sorted(self.limits, key=lambda limit: limit.left_cents):
            if limit.kind == kind and cents > limit.left_cents:
                raise Refusal(
                    f"{kind}-limit",
                    f"That would pass {whose} own {kind} limit of {dollars(limit.cents)} in {_SPANS[limit.days]}. "
                    f"{dollars(limit.left_cents)} is left.",
                )


async def read(db: Reader, account_id: int, venue: Venue, now: datetime) -> Protection:
    until, minutes = await one(
        db, "SELECT excluded_until, reminder_minutes FROM accounts WHERE id = $1", account_id
    )
    limits = []
    for kind, days, cents, loosens_at, loosened in await db.fetch(
        "SELECT kind, days, cents, loosens_at, loosened_cents FROM account_limits WHERE account_id = $1 ORDER BY 1, 2",
        account_id,
    ):
        if loosens_at and loosens_at <= now:
            cents, loosens_at, loosened = loosened, None, None
        if cents is not None:
            left = max(0, cents - await _used(db, account_id, kind, now - timedelta(days=days)))
            limits.append(Limit(kind, days, cents, left, loosens_at and venue.local(loosens_at), loosened))
    return Protection(limits, venue.local(until) if until and until > now else None, minutes)


async def set_limit(
    tx: Tx, actor: str, account: Locked, kind: Kind, days: Days, cents: int | None
) -> Protection:
    """A tighter limit holds at once. A looser one, or none, waits a day."""
    limits = (await read(tx, account.id, account.venue, account.at)).limits
    old = next((limit for limit in limits if (limit.kind, limit.days) == (kind, days)), None)
    row: tuple[int | None, datetime | None, int | None] = cents, None, None
    if old and (cents is None or cents > old.cents):
        asked_before = old.loosens_at if old.loosened_cents == cents else None
        row = old.cents, asked_before or account.at + COOLING_OFF, cents
    await tx.execute(
        """INSERT INTO account_limits VALUES ($1, $2, $3, $4, $5, $6)
           ON CONFLICT (account_id, kind, days) DO UPDATE SET cents = $4, loosens_at = $5, loosened_cents = $6""",
        account.id,
        kind,
        days,
        *row,
    )
    return await _changed(
        tx, actor, account, "limit-set", limit=kind, days=days, old_cents=old and old.cents, new_cents=cents
    )


async def exclude(tx: Tx, actor: str, account: Locked, days: Term) -> Protection:
    """It can only be made longer. What is paid for plays on."""
    until = account.at + timedelta(days=days)
    await tx.execute(
        "UPDATE accounts SET excluded_until = greatest(excluded_until, $2) WHERE id = $1", account.id, until
    )
    if actor.startswith("staff:"):
        await tx.execute("UPDATE web_players SET excluded_in_person = true WHERE account_id = $1", account.id)
    return await _changed(tx, actor, account, "self-excluded", days=days, _until=until.isoformat())


async def set_reminder(tx: Tx, account: Locked, minutes: Minutes) -> Protection:
    await tx.execute("UPDATE accounts SET reminder_minutes = $2 WHERE id = $1", account.id, minutes)
    return await read(tx, account.id, account.venue, account.at)


async def require_not_excluded(db: Reader, account: Locked) -> None:
    """For what leads up to a stake, such as being dealt cards."""
    if account.guarded:
        (await read(db, account.id, account.venue, account.at)).require_room("loss", 0)


async def admit_deposit(tx: Tx, account: Locked, cents: int) -> None:
    await _follow_the_person(tx, account)
    (await read(tx, account.id, account.venue, account.at)).require_room("deposit", cents)


async def _follow_the_person(tx: Tx, account: Locked) -> None:
    """A new web account is no way round an old one's exclusion or limits.

    It is judged at the first deposit, when a counter has seen ID. Anyone can register in another's name, so an
    old account counts only if a counter has funded it or taken its exclusion.
    """
    person = await tx.fetchval(
        """SELECT holder_digest FROM web_players WHERE account_id = $1
           AND NOT EXISTS (SELECT FROM ledger_balances WHERE account = $2)""",
        account.id,
        account.ledger,
    )
    if person is None:
        return
    await locking.take(tx, locking.Kind.PERSON, person.hex())
    for (other,) in await tx.fetch(
        "SELECT account_id FROM web_players WHERE holder_digest = $1 AND excluded_in_person", person
    ):
        (await read(tx, other, account.venue, account.at)).require_room("deposit", 0)
    earlier = await tx.fetchrow(
        """SELECT id, closed_at FROM web_players JOIN accounts ON id = account_id
           JOIN ledger_balances ON account = 'player:' || id WHERE holder_digest = $1
           ORDER BY closed_at DESC NULLS FIRST LIMIT 1""",
        person,
    )
    if earlier is None:
        return
    theirs = await read(tx, earlier["id"], account.venue, account.at)
    theirs.require_room("deposit", 0)
    if earlier["closed_at"] is None:
        raise Refusal(
            "second-account", "This person already has a web account. A counter can reset its password."
        )
    if any(limit.left_cents < limit.cents for limit in theirs.limits):
        raise Refusal(
            "recently-closed",
            "This person closed an account whose limits still count their play. Come back later.",
        )
    for limit in theirs.limits:
        await tx.execute(
            """INSERT INTO account_limits AS l VALUES ($1, $2, $3, $4) ON CONFLICT (account_id, kind, days)
               DO UPDATE SET cents = least(l.cents, $4), loosens_at = NULL""",
            account.id,
            limit.kind,
            limit.days,
            limit.cents,
        )
        await tx.execute("UPDATE accounts SET guarded = true WHERE id = $1", account.id)


async def _used(db: Reader, account_id: int, kind: Kind, since: datetime) -> int:
    # The inner query walks back from the newest line, and stops at the first that is too old.
    lines = "FROM ledger_entries e JOIN ledger_transactions t ON t.id = transaction_id WHERE account = $1"
    used = await db.fetchval(
        f"""SELECT coalesce(sum(cents), 0)::bigint FROM (
                SELECT {_USES[kind]} AS cents {lines} AND ({_COUNTED[kind]}) AND line > coalesce((
                    SELECT line {lines} AND line IS NOT NULL AND t.at <= $2 ORDER BY line DESC LIMIT 1
                ), 0) GROUP BY {SUBJECT_SQL}, t.kind = 'prize'
            ) subjects""",
        chart.player(account_id),
        since,
    )
    return max(0, int(used))


async def _changed(tx: Tx, actor: str, account: Locked, kind: str, /, **details: object) -> Protection:
    await tx.execute("UPDATE accounts SET guarded = true WHERE id = $1", account.id)
    await trail.record(tx, kind, actor, account.venue.id, account_id=account.id, **details)
    await events.announce(tx, events.stream("account", account.id), "account-changed")
    return await read(tx, account.id, account.venue, account.at)
