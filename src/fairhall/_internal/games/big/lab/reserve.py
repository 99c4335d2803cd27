"""What the reserve must hold to pay the Jackpots that come before an empty Jackpot Pool has grown."""

from dataclasses import dataclass
from math import floor, log10

import numpy as np

from fairhall._internal.games.big.rules.terms import Terms, jackpot_chances
from fairhall._internal.lab.blocks import Array, Run

SURVIVALS = (0.5, 0.9, 0.99, 0.999)

_MOST_JACKPOTS = 2000


@dataclass(frozen=True)
class Need:
    cards_sold: int
    drawn_on: float
    """The chance that the reserve is needed at all."""
    reserve_cents: dict[float, int]
    """What is enough, with each chance."""


def simulate(run: Run, terms: Terms, histories: int) -> list[Need]:
    """Every card has a lone card's chances, which is the most that the Jackpots can cost."""
    chances = np.array(jackpot_chances(terms), float)
    amounts = np.array([level.prize_cents for level in terms.levels], float)
    longest = 10 ** floor(log10(_MOST_JACKPOTS / chances.sum()))
    spans = (longest // 100, longest // 10, longest)
    # So many more than are expected that the last one always falls beyond the longest span.
    jackpots = int(1.2 * longest * chances.sum()) + 100

    def block(generator: np.random.Generator, size: int) -> Array:
        sold = generator.geometric(min(1, chances.sum()), (size, jackpots)).cumsum(axis=1)
        won = generator.choice(amounts, (size, jackpots), p=chances / chances.sum())
        drawn = drawn_by_then(terms, sold, won)
        return np.stack([np.where(sold <= span, drawn, 0).max(axis=1) for span in spans])

    by_span = np.concatenate(list(run.blocks("The reserve", histories, 250, block)), axis=1)
    return [
        Need(
            span,
            float((drawn > 0).mean()),
            {chance: int(np.quantile(drawn, chance, method="higher")) for chance in SURVIVALS},
        )
        for span, drawn in zip(spans, by_span, strict=True)
    ]


def drawn_by_then(terms: Terms, sold: Array, won: Array) -> Array:
    """The cents taken from the reserve up to each Jackpot, from the cards sold by then and its amount.

    The pool never pays the reserve back, so that is the deepest that prizes have yet outrun its income.
    """
    short = won.cumsum(axis=-1) - sold * (terms.price_cents * terms.jackpot_rate / 10_000)
    return np.maximum.accumulate(np.maximum(short, 0), axis=-1)
