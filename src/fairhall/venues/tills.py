"""Tills. All cash that a person takes or pays goes through their own."""

from dataclasses import dataclass
from datetime import datetime

from fairhall.ledger import chart
from fairhall.money import Cents
from fairhall.store.database import Reader, Tx, one
from fairhall.venues.staff import Staff


@dataclass(frozen=True)
class Till:
    id: int | None = None
    opened_at: datetime | None = None
    taken_cents: Cents = Cents(0)  # noqa: RUF009 (An int.)
    paid_cents: Cents = Cents(0)  # noqa: RUF009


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
