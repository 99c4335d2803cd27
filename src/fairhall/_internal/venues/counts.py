"""A till from its float to its sign-off. Nobody is told what it should hold until it has been counted."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from fairhall._internal.ledger import chart
from fairhall._internal.ledger.posting import Origin, Transaction, post
from fairhall._internal.money import dollars
from fairhall._internal.refusals import Forbidden, Malformed, NotFound, Refusal
from fairhall._internal.store import alerts, clock, locking, trail
from fairhall._internal.store.database import Reader, Row, Store, Tx
from fairhall._internal.store.retries import Retry, keep, repeatable
from fairhall._internal.venues import logins, staff, tills
from fairhall._internal.venues.staff import Staff
from fairhall._internal.venues.venues import Venue

Transfer = Literal["float", "fill", "drop"]

_SELECT = """
    SELECT t.*, v AS venue, (SELECT name FROM staff WHERE id = t.staff_id) AS holder,
           (SELECT name FROM staff WHERE id = t.signed_by) AS signer,
           (SELECT jsonb_object_agg(kind, cents) FROM (
                SELECT kind, sum(amount_cents) AS cents
                FROM ledger_transactions l JOIN ledger_entries ON transaction_id = l.id
                WHERE l.till_id = t.id AND account = 'till:' || t.id GROUP BY kind
           ) sums) AS moved,
           ARRAY(
               SELECT (l.id, l.at, kind, amount_cents, once IS NOT NULL,
                       EXISTS (SELECT FROM ledger_transactions WHERE once = 'reversal:' || l.id))
               FROM ledger_transactions l JOIN ledger_entries ON transaction_id = l.id
               WHERE l.till_id = t.id AND account = 'till:' || t.id AND kind IN ('float', 'fill', 'drop') ORDER BY l.id
           ) AS transfers
    FROM tills t JOIN venues v ON v.id = t.venue_id WHERE"""


@dataclass(frozen=True)
class Count:
    at: datetime
    counted_by_id: int
    counted_cents: int
    expected_cents: int
    over_cents: int
    """Negative when it is short."""
    reason: str | None
    signed_by: str | None


@dataclass(frozen=True)
class TillTransfer:
    transaction_id: int
    at: datetime
    kind: Transfer
    amount_cents: int
    """A correction that takes some of a transfer back is negative."""
    is_correction: bool
    corrected: bool


@dataclass(frozen=True)
class Till:
    id: int
    venue: str
    staff_id: int
    holder: str
    opened_at: datetime
    float_cents: int
    fills_cents: int
    drops_cents: int
    count: Count | None
    transfers: list[TillTransfer] = field(default_factory=list)


async def unsigned(
    db: Reader, member: Staff, venue_id: int | None, counted: bool | None, after: int, limit: int
) -> list[Till]:
    """The tills that are open or wait for a sign-off: a supervisor's whole venue, or else the person's own."""
    rows = await db.fetch(
        f"""{_SELECT} signed_at IS NULL AND ($1::bigint IS NULL OR venue_id = $1) AND coalesce(staff_id = $2, true)
            AND coalesce((closed_at IS NOT NULL) = $3, true) AND t.id > $4 ORDER BY t.id LIMIT $5""",
        member.reach(venue_id),
        None if _oversees(member) else member.id,
        counted,
        after,
        limit,
    )
    return list(map(_view, rows))


@repeatable
async def transfer(
    store: Store, retry: Retry, member: Staff, holder_id: int | None, kind: Transfer, cents: int
) -> Till:
    """Cash between the safe and someone's till. A supervisor may do it for another."""
    async with store.transaction() as tx:
        holder = await staff.get(tx, holder_id or member.id)
        if holder.id != member.id and not (member.is_senior and holder.venue == member.venue):
            raise Forbidden(
                "not-your-till", "Only a supervisor of its venue moves cash for another person's till."
            )
        till_id = await tills.own(tx, holder)
        into = -cents if kind == "drop" else cents
        origin = holder.workplace.origin(member.actor, await clock.now(tx), till_id)
        [posted] = await post(
            tx, Transaction(kind, origin, {chart.till(till_id): -into, chart.safe(holder.workplace.id): into})
        )
        row = await _find(tx, member, till_id)
        if kind == "drop" and sum(row["moved"].values()) > 0:
            # A refusal would tell the holder something of what the till should hold, and the count is blind.
            sentence = (
                f"A drop of {dollars(cents)} from {holder.name}'s till at {holder.workplace.name} is more than the "
                f"till should have held. If it was keyed wrongly, two staff can correct transaction {posted}."
            )
            await alerts.sound(tx, "drop-exceeds-till", str(posted), sentence)
        return await keep(tx, store.keys, retry, _view(row))


@repeatable
async def count(store: Store, retry: Retry, member: Staff, till_id: int, counted: int) -> Till:
    """It closes the till, and its cash goes to the safe. The person's next cash opens another."""
    async with store.transaction() as tx:
        row = await _lock(tx, member, till_id)
        if row["closed_at"]:
            raise Refusal(
                "already-counted", "This till has been counted. Whoever signs it off can count it again."
            )
        now, expected = await clock.now(tx), -sum((row["moved"] or {}).values())
        await _bank(tx, Venue(**row["venue"]).origin(member.actor, now, till_id), counted, counted - expected)
        await tx.execute(
            "UPDATE tills SET closed_at = $2, counted_by = $3 WHERE id = $1", till_id, now, member.id
        )
        await trail.record(
            tx,
            "till-counted",
            member.actor,
            row["venue_id"],
            till_id=till_id,
            counted_cents=counted,
            expected_cents=expected,
        )
        return await keep(tx, store.keys, retry, _view(await _find(tx, member, till_id)))


async def explain(store: Store, member: Staff, till_id: int, reason: str) -> Till:
    async with store.transaction() as tx:
        row = await _lock(tx, member, till_id)
        _require_counted(row)
        await tx.execute("UPDATE tills SET reason = $2 WHERE id = $1", till_id, reason)
        await trail.record(
            tx, "till-explained", member.actor, row["venue_id"], till_id=till_id, reason=reason
        )
        return _view(await _find(tx, member, till_id))


@repeatable
async def sign_off(
    store: Store, retry: Retry, member: Staff, till_id: int, recounted: int | None, reason: str | None
) -> Till:
    async with store.transaction() as tx:
        row = await _lock(tx, member, till_id)
        first = _require_counted(row)
        logins.require_senior_second(await staff.get(tx, row["staff_id"]), member, row["venue_id"])
        if row["counted_by"] == member.id:
            raise Forbidden("same-person", "Whoever counted a till does not also sign it off.")
        found, now = 0 if recounted is None else recounted - first.counted_cents, await clock.now(tx)
        over, reason = first.over_cents + found, reason or first.reason
        if over and not reason:
            raise Malformed(
                "reason-needed", f"Say why it is {dollars(abs(over))} {'over' if over > 0 else 'short'}."
            )
        await _bank(tx, Venue(**row["venue"]).origin(member.actor, now, till_id), found, found)
        await tx.execute(
            "UPDATE tills SET signed_by = $2, signed_at = $3, reason = $4 WHERE id = $1",
            till_id,
            member.id,
            now,
            reason,
        )
        await trail.record(
            tx,
            "till-signed-off",
            member.actor,
            row["venue_id"],
            till_id=till_id,
            over_cents=over,
            reason=reason,
        )
        return await keep(tx, store.keys, retry, _view(await _find(tx, member, till_id)))


def over_short(origin: Origin, over: int) -> Transaction:
    return Transaction("over-short", origin, {chart.till(origin.till_id or 0): -over, chart.OVER_SHORT: over})


async def _bank(tx: Tx, origin: Origin, counted: int, over: int) -> None:
    banked = {chart.till(origin.till_id or 0): counted, chart.safe(origin.venue_id or 0): -counted}
    both = over_short(origin, over), Transaction("count", origin, banked)
    await post(tx, *(transaction for transaction in both if any(transaction.entries.values())))


async def _find(db: Reader, member: Staff, till_id: int) -> Row:
    row = await db.fetchrow(f"{_SELECT} t.id = $1", till_id)
    if row is None or not (
        row["staff_id"] == member.id or (_oversees(member) and member.venue_id in (None, row["venue_id"]))
    ):
        raise NotFound("unknown-till", f"You have no till {till_id} in your care.")
    return row


async def _lock(tx: Tx, member: Staff, till_id: int) -> Row:
    """It waits for the cash that is going through the till, and holds back any more."""
    await locking.take(tx, locking.Kind.TILL, (await _find(tx, member, till_id))["staff_id"])
    return await _find(tx, member, till_id)


def _require_counted(row: Row) -> Count:
    counted = _view(row).count
    if counted is None:
        raise Refusal("not-counted", "This till has not been counted.")
    if counted.signed_by:
        raise Refusal("signed-off", f"{counted.signed_by} has signed this till off.")
    return counted


def _oversees(member: Staff) -> bool:
    return member.is_senior or member.venue is None


def _view(row: Row) -> Till:
    venue, moved = Venue(**row["venue"]), dict.fromkeys(tills.HOUSEKEEPING, 0) | (row["moved"] or {})
    counted, over = moved["count"], -moved["over-short"]
    return Till(
        row["id"],
        venue.name,
        row["staff_id"],
        row["holder"],
        venue.local(row["opened_at"]),
        -moved["float"],
        -moved["fill"],
        moved["drop"],
        row["closed_at"]
        and Count(
            venue.local(row["closed_at"]),
            row["counted_by"],
            counted,
            counted - over,
            over,
            row["reason"],
            row["signer"],
        ),
        [
            TillTransfer(posted, venue.local(at), kind, cents if kind == "drop" else -cents, *standing)
            for posted, at, kind, cents, *standing in row["transfers"]
        ],
    )
