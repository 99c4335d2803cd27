"""BIG's ledger accounts, and what a finished game moves between them."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import partial

from fairhall._internal.games.big.delayed_claims import Payment
from fairhall._internal.games.big.rules.claims import JACKPOT
from fairhall._internal.games.big.rules.prizes import HALL_POOLS, Prize, Settlement
from fairhall._internal.games.big.rules.terms import Terms
from fairhall._internal.games.big.stored import NAME, Stored
from fairhall._internal.ledger import chart
from fairhall._internal.rounds import postings

once = partial(postings.once, NAME)

STAKES = chart.stakes(NAME)
POOLS = "big:pools"
JACKPOT_POOL = "big:jackpot"
HOUSE = "big:house"
CLAIMS = "big:claims"
EXPIRED = "big:expired"

DELAYED = "delayed"
"""The `terms` of a delayed claim's prize, by which reports tell it from a Bonus that the reserve funds."""


def is_claim(terms: Terms, prize: Prize) -> bool:
    """The Jackpot's fixed amount alone decides (8), even where this is only the rest of it."""
    level = prize.win.level
    return level is not None and terms.levels[level - 1].prize_cents > terms.credited_up_to_cents


def prize_name(serial: int, payment: int) -> str:
    """What names a card's prizes in one of its game's payments. The settlement is payment 0."""
    return f"{serial}:delayed:{payment}" if payment else str(serial)


def delayed_entries(game: Stored, payment: Payment) -> dict[str, dict[str, int]]:
    """By the `once` of each card's transaction. The pools have been paid out, so all of it comes from the reserve."""
    by_card: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for prize in payment.prizes:
        entries, owner = by_card[prize.win.card], payment.owners[prize.win.card]
        entries[chart.RESERVE] -= prize.cents
        entries[CLAIMS if is_claim(game.terms, prize) else chart.player(owner)] += prize.cents
    return {
        once(game.id, prize_name(serial, payment.number)): dict(entries)
        for serial, entries in by_card.items()
    }


def settlement_entries(terms: Terms, settled: Settlement, owners: Mapping[int, int]) -> postings.Moves:
    """The split of the sales, the reserve's part, and then each winning card's prizes under its serial."""
    added = {pool: cents - settled.carried_in.get(pool, 0) for pool, cents in settled.at_stake.items()}
    to_pools = sum(added[pool] for pool in HALL_POOLS)
    sales, short = settled.sales_cents, settled.shortfall_cents
    sources = {JACKPOT: JACKPOT_POOL} | {extra.kind: extra.funded_by for extra in terms.extras}
    by_card: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for prize in settled.prizes:
        entries = by_card[prize.win.card]
        entries[sources.get(prize.win.prize, POOLS)] -= prize.cents
        entries[CLAIMS if is_claim(terms, prize) else chart.player(owners[prize.win.card])] += prize.cents
    return {
        "split": {
            STAKES: -sales,
            POOLS: to_pools,
            JACKPOT_POOL: added[JACKPOT],
            HOUSE: sales - sum(added.values()),
        },
        "jackpot-shortfall": {chart.RESERVE: -short, JACKPOT_POOL: short},
        **{serial: dict(entries) for serial, entries in by_card.items()},
    }
