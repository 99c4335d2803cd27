"""The ledger added up by day and venue. A recent day costs the same to read however long the history is."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple, get_args

from fairhall._internal.ledger import chart
from fairhall._internal.store.database import Tx
from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import PLANNED_APART, Query, Write

Calendar = Literal["business_day", "operator_day"]


@dataclass(frozen=True)
class Scope:
    """Days, both ends included, at one venue or all."""

    first: date = date(2000, 1, 1)
    last: date = date(9000, 1, 1)
    venue_id: int | None = None

    @property
    def calendar(self) -> Calendar:
        """One venue's books go by its own business day, and the books of all venues by the operator's day."""
        return "business_day" if self.venue_id else "operator_day"


@dataclass(frozen=True)
class Move:
    """Players are taken together, as `players:hall`, `players:voucher` and `players:web`."""

    venue_id: int | None
    game: str | None
    kind: str
    terms: str | None
    account: str
    entries: int
    debit_cents: int
    credit_cents: int

    @property
    def cents(self) -> int:
        return self.credit_cents - self.debit_cents


@dataclass(frozen=True)
class Period:
    """Every report of money is made from one of these, which is why they agree."""

    scope: Scope
    moves: list[Move]
    opening: Counter[str]
    closing: Counter[str]

    def moved(self, account: str, *kinds: str, terms: str | None = None) -> int:
        """Credits less debits, of these kinds or of all."""
        return sum(
            move.cents
            for move in self.moves
            if move.account == account and (not kinds or move.kind in kinds) and terms in (None, move.terms)
        )


DAY_KEY = "business_day, operator_day, venue_id, game, kind, terms, account"
"""The columns that name a row of `ledger_days`."""

_SUMS = ", ".join(f"sum({name})::bigint AS {name}" for name in ("entries", "debit_cents", "credit_cents"))
_HERE = "($1::bigint IS NULL OR venue_id = $1)"


def balance_parts(calendar: Calendar, day: str = "$2") -> str:
    """The balances now, less all that has moved since the day that this SQL gives."""
    return f"""(
        SELECT venue_id, account, balance_cents AS cents FROM ledger_totals
        UNION ALL SELECT venue_id, account, credit_cents - debit_cents FROM ledger_unsummed WHERE {calendar} <= {day}
        UNION ALL SELECT venue_id, account, debit_cents - credit_cents FROM ledger_days WHERE {calendar} > {day}
    ) parts"""


_MOVES = {
    calendar: Query[Move, int | None, date, date](
        f"""SELECT venue_id, game, kind, terms, account, {_SUMS} FROM ledger_moves
            WHERE {_HERE} AND {calendar} BETWEEN $2 AND $3 GROUP BY 1, 2, 3, 4, 5"""
    )
    for calendar in get_args(Calendar)
}


async def period(snapshot: Tx, scope: Scope, calendar: Calendar | None = None) -> Period:
    """A report with a row for each venue or till names the calendar, so that each row is its venue's own day."""
    calendar = calendar or scope.calendar
    moves = await snapshot.all(_MOVES[calendar](scope.venue_id, scope.first, scope.last))
    closing = await balances(snapshot, scope.venue_id, scope.last, calendar)
    opening = closing.copy()
    for move in moves:
        opening[move.account] -= move.cents
    return Period(scope, moves, opening, closing)


class _Balance(NamedTuple):
    account: str
    cents: int


_BALANCES = {
    calendar: Query[_Balance, int | None, date](
        f"SELECT account, sum(cents)::bigint AS cents FROM {balance_parts(calendar)} WHERE {_HERE} GROUP BY 1"
    )
    for calendar in get_args(Calendar)
}
_BALANCE = Query[int | None, int, date, str](
    f"SELECT sum(cents)::bigint FROM {balance_parts('business_day')} WHERE venue_id = $1 AND account = $3"
)


async def balances(
    db: Reader, venue_id: int | None = None, after: date = Scope.last, calendar: Calendar = "business_day"
) -> Counter[str]:
    """At the end of a day."""
    return Counter(dict(await db.all(_BALANCES[calendar](venue_id, after))))


async def balance(db: Reader, account: str, venue_id: int, after: date) -> int:
    return await db.one(_BALANCE(venue_id, after, account)) or 0


class _GameDay(NamedTuple):
    day: date
    game: str | None
    kind: str
    account: str
    entries: int
    debit_cents: int
    credit_cents: int


_GAME_DAYS = {
    calendar: Query[_GameDay, int | None, date, date](
        f"""SELECT {calendar} AS day, game, kind,
                   CASE WHEN account = game || ':stakes' THEN account ELSE '' END AS account, {_SUMS}
            FROM ledger_moves WHERE {_HERE} AND {calendar} BETWEEN $2 AND $3 AND game IS NOT NULL
            GROUP BY 1, 2, 3, 4"""
    )
    for calendar in get_args(Calendar)
}


async def game_days(db: Reader, scope: Scope) -> list[tuple[date, Move]]:
    """The games' moves day by day, with the venues taken together."""
    rows = await db.all(_GAME_DAYS[scope.calendar](scope.venue_id, scope.first, scope.last))
    return [
        (
            row.day,
            Move(
                venue_id=scope.venue_id,
                game=row.game,
                kind=row.kind,
                terms=None,
                account=row.account,
                entries=row.entries,
                debit_cents=row.debit_cents,
                credit_cents=row.credit_cents,
            ),
        )
        for row in rows
    ]


_ADD = Write[list[int]](
    f"""WITH moves AS (
            SELECT {DAY_KEY}, {_SUMS} FROM unnest($1::bigint[]) taken,
                LATERAL (SELECT * FROM ledger_lines WHERE transaction_id = taken {PLANNED_APART}) l
            GROUP BY {DAY_KEY}
        ), days AS (
            INSERT INTO ledger_days AS d ({DAY_KEY}, entries, debit_cents, credit_cents) SELECT * FROM moves
            ON CONFLICT ({DAY_KEY}) DO UPDATE SET
                entries = d.entries + excluded.entries, debit_cents = d.debit_cents + excluded.debit_cents,
                credit_cents = d.credit_cents + excluded.credit_cents
        )
        INSERT INTO ledger_totals AS t (venue_id, account, balance_cents)
        SELECT venue_id, account, sum(credit_cents - debit_cents)
        FROM moves GROUP BY 1, 2
        ON CONFLICT (account, venue_id) DO UPDATE SET balance_cents = t.balance_cents + excluded.balance_cents"""
)
# Without this, every till that has ever been counted would keep a row.
_DROP_EMPTY = Write[()]("DELETE FROM ledger_totals WHERE balance_cents = 0")


def add(plan: Plan, transaction_ids: list[int]) -> None:
    """For the command that takes these out of the outbox."""
    plan.write(_ADD(transaction_ids))
    plan.write(_DROP_EMPTY())


def grouped(amounts: Iterable[tuple[str, int]]) -> Counter[str]:
    """By line of the trial balance."""
    lines: Counter[str] = Counter()
    for account, cents in amounts:
        lines[chart.group(account)] += cents
    return lines
