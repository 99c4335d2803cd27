"""An invoice's figures, from a venue's days in the ledger. The audit works each one out again with the same code."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from fairhall._internal.ledger import chart
from fairhall._internal.office.books import splits
from fairhall._internal.office.books.splits import Party, ShareStatement, SplitPart
from fairhall._internal.rounds.catalogue import GAMES
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query
from fairhall._internal.tills import safes

INVOICE, PAYMENT = "invoice", "payment"
NOT_TRADE = [INVOICE, PAYMENT, safes.BANKING, "expiry", "commission-kept"]
"""Kinds of transaction that give a venue nothing to be invoiced for."""

_SALES = ("stake", "raise", "refund")
_NO_CUSTOMER = ("over-short", safes.COUNT)
_REVENUE = {account for game in GAMES.values() for account in game.accounting.revenue}


@dataclass(frozen=True)
class InvoiceFigures:
    """Sales − prizes − commission + other = due, which is the cash that the venue took and may not keep."""

    sales_cents: int
    prizes_cents: int
    """Paid at the venue, in cash or to its accounts."""
    commission_cents: int
    """A retailer's commission, or a hall's share of its net."""
    other_cents: int
    """Cash that was neither a sale nor a prize: what accounts and vouchers hold or let lapse, and rounding."""
    due_cents: int
    """Negative when the operator owes the venue."""
    over_cents: int
    """What its tills and safe were over or short. That is the venue's own, so it changes nothing that is due."""
    corrections_cents: int
    """What was keyed in error and could not be taken back. The venue bears it, so it is part of the other cash."""
    split: list[SplitPart]
    statements: list[ShareStatement]

    @property
    def loss_cents(self) -> int:
        return self.split[-1].loss_after_cents if self.split else 0

    @property
    def entries(self) -> dict[str, int]:
        """The venue's cash becomes its debt, and its differences go back to it."""
        hall, charities = _share_of("hall", self.statements), _share_of("charity", self.statements)
        entries = {
            chart.RECEIVABLES: -self.due_cents,
            chart.HALL_SHARES: -hall,
            chart.OVER_SHORT: -self.over_cents,
            chart.CORRECTION_LOSSES: self.corrections_cents,
            chart.VENUE_BANKS: self.due_cents + hall + self.over_cents - self.corrections_cents,
            chart.CHARITY_SHARES: -charities,
            chart.CHARITIES: charities,
        }
        return {account: cents for account, cents in entries.items() if cents}


class _Move(NamedTuple):
    day: date
    game: str | None
    kind: str
    account: str
    cents: int


_MOVES = Query[_Move, int, date, date, list[str]](
    """SELECT business_day AS day, game, kind, account, sum(credit_cents - debit_cents)::bigint AS cents
       FROM ledger_moves WHERE venue_id = $1 AND business_day BETWEEN $2 AND $3 AND kind <> ALL ($4)
       GROUP BY 1, 2, 3, 4"""
)


async def read(db: Reader, venue_id: int, first: date, last: date, loss_before: int) -> InvoiceFigures:
    sums, nets = Counter[str](), Counter[date]()
    for day, game, kind, account, cents in await db.all(_MOVES(venue_id, first, last, NOT_TRADE)):
        group = chart.group(account)
        if group in ("tills", "safes") and kind not in _NO_CUSTOMER:
            sums["cash"] -= cents
        if game and account == chart.stakes(game) and kind in _SALES:
            sums["sales"] += cents
        if kind == "prize" and (group in ("tills", chart.CASH_ROUNDING) or group.startswith("players:")):
            sums["prizes"] += cents
        if group == "retailers" and game:
            sums["commission"] += cents
        if account == chart.OVER_SHORT:
            sums["over"] += cents
        if account == chart.CORRECTION_LOSSES:
            sums.update(cash=-cents, corrections=-cents)
        if account in _REVENUE:
            nets[day] += cents
    split = splits.parts(await splits.versions(db, venue_id), nets, first, last, loss_before)
    statements = splits.statements(split)
    commission, other = (
        sums["commission"] + _share_of("hall", statements),
        sums["cash"] - sums["sales"] + sums["prizes"],
    )
    due = sums["cash"] - commission
    return InvoiceFigures(
        sales_cents=sums["sales"],
        prizes_cents=sums["prizes"],
        commission_cents=commission,
        other_cents=other,
        due_cents=due,
        over_cents=sums["over"],
        corrections_cents=sums["corrections"],
        split=split,
        statements=statements,
    )


def _share_of(party: Party, statements: Sequence[ShareStatement]) -> int:
    return sum(one.share_cents for one in statements if one.party == party)
