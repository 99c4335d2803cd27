"""Tills. All cash that a person takes or pays goes through their own."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime

from fairhall.ledger import chart
from fairhall.money import Cents, dollars, round_cash
from fairhall.refusals import Refusal
from fairhall.settings import Settings
from fairhall.store import clock
from fairhall.store.database import Reader, Tx, one
from fairhall.venues.staff import Staff


@dataclass(frozen=True)
class Till:
    id: int | None = None
    opened_at: datetime | None = None
    taken_cents: Cents = Cents(0)  # noqa: RUF009 (An int.)
    paid_cents: Cents = Cents(0)  # noqa: RUF009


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
    """The id of this person's open till. Their first use of cash opens one."""
    find = "SELECT id FROM tills WHERE staff_id = $1 AND closed_at IS NULL"
    if (till_id := await tx.fetchval(find, member.id)) is None:
        await tx.execute(
            "INSERT INTO tills (venue_id, staff_id) VALUES ($1, $2) ON CONFLICT DO NOTHING",
            member.workplace.id,
            member.id,
        )
        till_id = await tx.fetchval(find, member.id)
    return int(till_id)


async def open_ones(db: Reader, staff_ids: Collection[int]) -> dict[int, int]:
    rows = await db.fetch(
        "SELECT staff_id, id FROM tills WHERE staff_id = ANY ($1) AND closed_at IS NULL", staff_ids
    )
    return {row["staff_id"]: row["id"] for row in rows}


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
    rows = await db.fetch(
        """SELECT t.game, t.kind, count(DISTINCT t.id) AS count,
                  -coalesce(sum(amount_cents) FILTER (WHERE account = 'till:' || tills.id), 0)::bigint AS cash_cents,
                  coalesce(sum(amount_cents) FILTER (WHERE account = $3), 0)::bigint AS commission_cents
           FROM tills JOIN ledger_transactions t ON t.till_id = tills.id JOIN ledger_entries ON transaction_id = t.id
           WHERE tills.staff_id = $1 AND t.business_day = $2 GROUP BY 1, 2 ORDER BY 1, 2""",
        member.id,
        venue.business_day(now),
        chart.retailer(venue.id),
    )
    return Shift(venue.business_day(now), venue.local(now), [Takings(**row) for row in rows])


async def summary(db: Reader, member: Staff) -> Till:
    till = await db.fetchrow(
        "SELECT id, opened_at FROM tills WHERE staff_id = $1 AND closed_at IS NULL", member.id
    )
    if till is None:
        return Till()
    taken, paid = await one(
        db,
        """SELECT coalesce(sum(greatest(-amount_cents, 0)), 0)::bigint,
                  coalesce(sum(greatest(amount_cents, 0)), 0)::bigint
           FROM ledger_transactions t JOIN ledger_entries e ON e.transaction_id = t.id
           WHERE t.till_id = $1 AND e.account = $2""",
        till["id"],
        chart.till(till["id"]),
    )
    return Till(till["id"], member.workplace.local(till["opened_at"]), taken, paid)
