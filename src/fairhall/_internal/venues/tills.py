"""Tills. All cash that a person takes or pays goes through their own."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime

from fairhall._internal.ledger import chart
from fairhall._internal.money import Cents, dollars, round_cash
from fairhall._internal.refusals import Refusal
from fairhall._internal.settings import Settings
from fairhall._internal.store import clock
from fairhall._internal.store.database import Reader, Tx
from fairhall._internal.venues.staff import Staff

HOUSEKEEPING = ("float", "fill", "drop", "over-short", "count")
"""The kinds of transaction that move a till's cash with no customer."""


@dataclass(frozen=True)
class Takings:
    game: str | None
    kind: str
    count: int
    cash_cents: Cents
    """Into the till, or out of it if negative."""
    commission_cents: Cents


@dataclass(frozen=True)
class Shift:
    """What one person has handled in the present business day."""

    business_day: date
    at: datetime
    takings: list[Takings]


async def own(tx: Tx, member: Staff) -> int:
    """The id of this person's till, which stays open until the transaction ends. Their first use of cash opens one."""
    while not (found := await open_ones(tx, [member.id])):
        await tx.execute(
            "INSERT INTO tills (venue_id, staff_id) VALUES ($1, $2) ON CONFLICT DO NOTHING",
            member.workplace.id,
            member.id,
        )
    return found[member.id]


async def open_ones(tx: Tx, staff_ids: Collection[int]) -> dict[int, int]:
    return {
        row["staff_id"]: row["id"]
        for row in await tx.fetch("SELECT staff_id, id FROM open_tills($1)", staff_ids)
    }


def may_pay(settings: Settings, member: Staff, amount: int) -> bool:
    return member.workplace.kind != "retailer" or amount <= settings.retailer_limit_cents


def payout(settings: Settings, member: Staff, till_id: int, amount: int) -> dict[str, int]:
    """The entries that pay an amount in cash, to the nearest coin. The difference is posted, never dropped."""
    if not may_pay(settings, member, amount):
        most = dollars(settings.retailer_limit_cents)
        raise Refusal(
            "above-retailer-limit",
            f"A retailer pays up to {most}. The Prize Payout Office pays {dollars(amount)}.",
        )
    cash = round_cash(amount, settings.cash_step_cents)
    return {chart.till(till_id): cash, chart.CASH_ROUNDING: amount - cash}


async def shift(db: Reader, member: Staff) -> Shift:
    venue, now = member.workplace, await clock.now(db)
    day = await venue.open_day(db, now)
    rows = await db.fetch(
        """SELECT t.game, t.kind, count(DISTINCT t.id) AS count,
                  -coalesce(sum(amount_cents) FILTER (WHERE account = 'till:' || tills.id), 0)::bigint AS cash_cents,
                  coalesce(sum(amount_cents) FILTER (WHERE account = $3), 0)::bigint AS commission_cents
           FROM tills JOIN ledger_transactions t ON t.till_id = tills.id JOIN ledger_entries ON transaction_id = t.id
           WHERE tills.staff_id = $1 AND t.business_day = $2 AND t.venue_id = $4 AND t.kind <> ALL ($5)
           GROUP BY 1, 2 ORDER BY 1, 2""",
        member.id,
        day,
        chart.retailer(venue.id),
        venue.id,
        HOUSEKEEPING,
    )
    return Shift(day, venue.local(now), [Takings(**row) for row in rows])
