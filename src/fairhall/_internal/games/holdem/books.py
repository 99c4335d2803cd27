"""Hold'em's ledger accounts, and what a draw moves between them."""

from functools import partial

from fairhall._internal.games.holdem.rules.prizes import Settlement
from fairhall._internal.games.holdem.stored import NAME
from fairhall._internal.ledger import chart
from fairhall._internal.rounds import postings

once = partial(postings.once, NAME)

STAKES = chart.stakes(NAME)
"""Sales for draws not yet made."""
POOL = "holdem:pool"
JACKPOT = "holdem:jackpot"
HOUSE = "holdem:house"
UNCLAIMED = "holdem:unclaimed"
EXPIRED = "holdem:expired"
REFUNDS = "holdem:refunds"
"""The stakes of void draws, until their tickets are handed in."""


def settlement_entries(settled: Settlement) -> postings.Moves:
    """By kind of transaction, in the order posted."""
    to_pool = settled.at_stake.pool - settled.carried_in.pool
    to_jackpot = settled.at_stake.jackpot - settled.carried_in.jackpot
    paid, sales = settled.paid, settled.sales_cents
    return {
        "split": {STAKES: -sales, POOL: to_pool, JACKPOT: to_jackpot, HOUSE: sales - to_pool - to_jackpot},
        "award": {POOL: -paid.pool, JACKPOT: -paid.jackpot, UNCLAIMED: paid.pool + paid.jackpot},
        "jackpot-restart": from_reserve(settled.restart_cents),
    }


def from_reserve(amount: int) -> dict[str, int]:
    return {chart.RESERVE: -amount, JACKPOT: amount}


def reversal(round_id: int, venue_id: int) -> str:
    return once(round_id, f"void:{venue_id}")
