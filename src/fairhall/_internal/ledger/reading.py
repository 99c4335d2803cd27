"""Read balances and statements."""

from dataclasses import dataclass, replace
from datetime import datetime, tzinfo

from fairhall._internal.money import Cents
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query

SUBJECT_SQL = "coalesce(t.round_id::text, CASE WHEN t.kind = 'reversal' THEN t.once END, 'reversal:' || t.id)"
"""The same for the transaction `t` as for a refund or a reversal that undoes it."""


@dataclass(frozen=True)
class Line:
    line: int
    transaction_id: int
    at: datetime
    kind: str
    game: str | None
    round_id: int | None
    amount_cents: Cents
    balance_cents: Cents
    round_number: int | None
    """The draw's or the game's number, as players know it."""


_BALANCE = Query[int, str]("SELECT balance_cents FROM ledger_balances WHERE account = $1")


async def balance(db: Reader, player: str) -> Cents:
    return Cents(await db.first(_BALANCE(player)) or 0)


_STATEMENT = Query[Line, str, int, int](
    """SELECT e.line, e.transaction_id, t.at, t.kind, t.game, t.round_id, e.amount_cents, e.balance_cents,
              (SELECT number FROM rounds WHERE id = t.round_id) AS round_number
       FROM ledger_entries e JOIN ledger_transactions t ON t.id = e.transaction_id
       WHERE e.account = $1 AND e.line < $2 ORDER BY e.line DESC LIMIT $3"""
)


async def statement(db: Reader, player: str, zone: tzinfo, before: int, limit: int) -> list[Line]:
    """A player's lines, newest first."""
    rows = await db.all(_STATEMENT(player, before, limit))
    return [replace(row, at=row.at.astimezone(zone)) for row in rows]
