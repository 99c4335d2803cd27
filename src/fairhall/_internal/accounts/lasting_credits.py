"""The part of a balance that does not lapse. It follows from the whole statement, so each close keeps its answer."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import takewhile
from typing import NamedTuple

from fairhall._internal.ledger import chart
from fairhall._internal.ledger.reading import SUBJECT_SQL
from fairhall._internal.store.audit_scope import id_in
from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.secrets.keys import Keys
from fairhall._internal.store.sql import PLANNED_APART, BulkWrite, Query


class Line(NamedTuple):
    business_day: date
    amount_cents: int
    balance_cents: int
    is_lasting_prize: bool
    gives_back: bool
    subject: str
    at: datetime
    actor: str
    undoes_an_earlier_line: bool
    """It gives back what was taken before the lines that were asked for."""


class Carried(NamedTuple):
    """So many cents were lasting after this line of an account's statement."""

    account_id: int
    line: int
    cents: int


@dataclass(frozen=True)
class Statement:
    """An account's lines since what was last carried forward."""

    start: Carried
    lines: Sequence[Line]

    @property
    def lasting_cents(self) -> int:
        return _what_lasts(self.start.cents, self.lines)

    def carried_past(self, day: date) -> Carried:
        """Lines of a later day are left for that day's close, which must see who used the account."""
        lines = list(takewhile(lambda line: line.business_day <= day, self.lines))
        return Carried(
            self.start.account_id, self.start.line + len(lines), _what_lasts(self.start.cents, lines)
        )


class _Kept(NamedTuple):
    line: int
    cents: int
    digest: bytes


_KEPT = Query[_Kept, int]("SELECT line, cents, digest FROM lasting_credits WHERE account_id = $1")
_LINES = Query[Line, str, Collection[str], int](
    f"""SELECT business_day, amount_cents, balance_cents, kind = 'prize' AND game = ANY ($2) AS is_lasting_prize,
               kind IN ('refund', 'reversal') AS gives_back, {SUBJECT_SQL} AS subject, at, actor,
               kind IN ('refund', 'reversal') AND EXISTS (
                   SELECT FROM ledger_transactions o
                   WHERE (o.round_id = t.round_id OR o.id = {id_in("t.once", "reversal")})
                     AND (SELECT line FROM ledger_entries WHERE transaction_id = o.id AND account = $1) <= $3
                         {PLANNED_APART}
               ) AS undoes_an_earlier_line
        FROM ledger_entries, LATERAL (SELECT * FROM ledger_transactions WHERE id = transaction_id {PLANNED_APART}) t
        WHERE account = $1 AND line > $3 ORDER BY line"""
)
_EMPTIED = Query[Carried, Collection[int], date](
    f"""SELECT id AS account_id, lines AS line, balance_cents AS cents FROM unnest($1::bigint[]) id,
           LATERAL (SELECT * FROM ledger_balances WHERE account = 'player:' || id {PLANNED_APART}) b
       WHERE balance_cents = 0 AND (
           SELECT business_day FROM ledger_transactions t
           WHERE t.id = (SELECT transaction_id FROM ledger_entries WHERE account = b.account AND line = b.lines)
       ) <= $2"""
)
_KEEP = BulkWrite[int, int, int, bytes](
    """INSERT INTO lasting_credits (account_id, line, cents, digest)
       SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::bytea[])
       ON CONFLICT (account_id) DO UPDATE
       SET (line, cents, digest) = (excluded.line, excluded.cents, excluded.digest)"""
)


async def statement(db: Reader, keys: Keys, account_id: int, games: Collection[str]) -> Statement:
    """`games` are those whose prizes last."""
    account = chart.player(account_id)
    if kept := await db.first(_KEPT(account_id)):
        start = Carried(account_id, kept.line, kept.cents)
        if kept.digest == _digest(keys, start, games):
            lines = await db.all(_LINES(account, games, start.line))
            if not any(line.undoes_an_earlier_line for line in lines):
                return Statement(start, lines)
    return Statement(Carried(account_id, 0, 0), await db.all(_LINES(account, games, 0)))


async def emptied(db: Reader, account_ids: Collection[int], day: date) -> list[Carried]:
    """Those that ended the day with nothing, which is known without reading their lines."""
    return await db.all(_EMPTIED(account_ids, day))


def keep(plan: Plan, found: Iterable[Carried], games: Collection[str]) -> None:
    for carried in found:
        plan.write(_KEEP(*carried, _digest(plan.keys, carried, games)))


def _digest(keys: Keys, carried: Carried, games: Collection[str]) -> bytes:
    """Without it, whoever could write to the table would choose how much of a balance lapses."""
    return keys.digest("lasting-credits", " ".join(map(str, [*carried, *sorted(games)])))


def _what_lasts(lasts: int, lines: Iterable[Line]) -> int:
    """Stakes and cash-outs use other credit first. What is given back is again what it was."""
    spent = Counter[str]()
    for _, cents, balance, is_lasting_prize, gives_back, subject, *_ in lines:
        if is_lasting_prize:
            lasts += cents
        elif lasts > balance:
            spent[subject] += lasts - balance
            lasts = balance
        elif gives_back and cents > 0:
            back = min(cents, spent[subject])
            lasts, spent[subject] = lasts + back, spent[subject] - back
    return lasts
