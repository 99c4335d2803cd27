"""Sums in dispute. While a correction waits for its second person, what it would take cannot be staked or cashed."""

from fairhall._internal.money import dollars
from fairhall._internal.refusals import Refusal
from fairhall._internal.store import events, locks
from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write

HELD_SQL = "(SELECT coalesce(sum(cents), 0)::bigint FROM account_holds WHERE account_id = a.id)"
"""What is held of the account `a`. It may be more than its balance."""


_PLACE = Write[int, int, int]("INSERT INTO account_holds (change_id, account_id, cents) VALUES ($1, $2, $3)")
_LIFT = Write[int]("DELETE FROM account_holds WHERE change_id = $1")
_ACCOUNT_HELD = Query[int, int]("SELECT account_id FROM account_holds WHERE change_id = $1")
GUARD = Write[int]("UPDATE accounts SET guarded = true WHERE id = $1")


def place(plan: Plan, change_id: int, account_id: int, cents: int) -> None:
    plan.require(locks.account(account_id))
    plan.write(_PLACE(change_id, account_id, cents))
    plan.write(GUARD(account_id))
    events.account_changed(plan, account_id)


async def account_held_by(db: Reader, change_id: int) -> int | None:
    return await db.first(_ACCOUNT_HELD(change_id))


def lift(plan: Plan, change_id: int, account_id: int) -> None:
    plan.write(_LIFT(change_id))
    events.account_changed(plan, account_id)


def require_free(balance: int, held_cents: int, wanted: int) -> None:
    if held_cents and wanted > balance - held_cents:
        raise Refusal(
            "correction-waiting",
            f"{dollars(min(balance, held_cents))} of the balance is held until a supervisor decides on a correction. "
            f"{dollars(max(0, balance - held_cents))} can be used now.",
        )
