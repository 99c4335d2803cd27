"""Sums in dispute. While a correction waits for its second person, what it would take cannot be staked or cashed."""

from fairhall._internal.money import dollars
from fairhall._internal.refusals import Refusal
from fairhall._internal.store import events
from fairhall._internal.store.database import Reader, Tx

HELD_SQL = "(SELECT coalesce(sum(cents), 0)::bigint FROM account_holds WHERE account_id = a.id)"
"""What is held of the account `a`. It may be more than its balance."""


async def place(tx: Tx, change_id: int, account_id: int, cents: int) -> None:
    """The caller holds the account's lock."""
    await tx.execute("INSERT INTO account_holds VALUES ($1, $2, $3)", change_id, account_id, cents)
    await tx.execute("UPDATE accounts SET guarded = true WHERE id = $1", account_id)
    await events.announce(tx, events.stream("account", account_id), "account-changed")


async def lift(tx: Tx, change_id: int) -> None:
    account_id = await tx.fetchval(
        "DELETE FROM account_holds WHERE change_id = $1 RETURNING account_id", change_id
    )
    if account_id:
        await events.announce(tx, events.stream("account", account_id), "account-changed")


async def held(db: Reader, account_id: int) -> int:
    cents: int = await db.fetchval(f"SELECT {HELD_SQL} FROM accounts a WHERE a.id = $1", account_id)
    return cents


def require_free(balance: int, held_cents: int, wanted: int) -> None:
    if held_cents and wanted > balance - held_cents:
        raise Refusal(
            "correction-waiting",
            f"{dollars(min(balance, held_cents))} of the balance is held until a supervisor decides on a correction. "
            f"{dollars(max(0, balance - held_cents))} can be used now.",
        )
