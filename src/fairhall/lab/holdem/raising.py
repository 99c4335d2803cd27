"""What each starting hand is worth, and what raising well gains.

All 630 pairs are sold at one share each, and one player may raise one ticket to the limit. Only the pool counts.
"""

from dataclasses import dataclass

import numpy as np

from fairhall.lab import intervals
from fairhall.lab.blocks import Array, Run
from fairhall.lab.holdem import draws
from fairhall.lab.holdem.kernel import PAIRS
from fairhall.lab.intervals import Estimate
from fairhall.rules.holdem.cards import DECK, RANKS, Card
from fairhall.rules.holdem.terms import MOST_SHARES, Terms

_HIGH_TO_LOW = RANKS[::-1]

HANDS = tuple(
    down + across + "s" * (row < column) if row <= column else across + down + "o"
    for row, down in enumerate(_HIGH_TO_LOW)
    for column, across in enumerate(_HIGH_TO_LOW)
)
"""The usual grid, row by row: pairs on the diagonal, and suited hands above it."""

DEALS_A_SET = 1000
"""The deals from one set of 16 cards that teach what to raise. As many again measure it."""

_BLOCK = 500


@dataclass(frozen=True)
class Strategy:
    raised: float
    """The fraction of tickets."""
    returned: Estimate
    """The fraction of everything staked, raises included."""


@dataclass(frozen=True)
class StartingHands:
    worth: dict[str, Estimate]
    """Of one share, in average shares."""
    to_raise: tuple[str, ...]
    strategy: Strategy


def hand_name(high: Card, low: Card) -> str:
    kind = "" if high // 4 == low // 4 else "s" if high % 4 == low % 4 else "o"
    return RANKS[high // 4] + RANKS[low // 4] + kind


def starting_hands(run: Run, terms: Terms, count: int) -> StartingHands:
    """The first half of the draws choose the hands to raise, and the second half measure that choice."""
    hand_of = np.array([HANDS.index(hand_name(max(a, b), min(a, b))) for a in DECK for b in DECK])

    def block(generator: np.random.Generator, size: int) -> Array:
        scored = draws.score(draws.deal(generator, size))
        hands = hand_of[scored.pockets].ravel()
        parts = [None, *(part.ravel() for part in pool_parts(scored))]
        return np.stack([np.bincount(hands, part, len(HANDS)) for part in parts])

    dealt, plain, raised = np.stack(list(run.blocks("Starting hands", count, _BLOCK, block)), axis=1)
    half = len(dealt) // 2
    chosen = _pays_to_raise(terms, *(part[:half].sum(axis=0) for part in (dealt, plain, raised)))
    return StartingHands(
        {hand: intervals.ratio(plain[:, at] * PAIRS, dealt[:, at]) for at, hand in enumerate(HANDS)},
        tuple(hand for hand, raises in zip(HANDS, chosen, strict=True) if raises),
        _strategy(terms, chosen, dealt[half:], plain[half:], raised[half:]),
    )


def knowing_the_set_aside(run: Run, terms: Terms, sets: int) -> Strategy:
    """For each set of 16 cards, some deals choose the pockets to raise, and others measure that choice."""

    def block(generator: np.random.Generator, _: int) -> Array:
        [set_aside] = draws.deal(generator, 1)
        learnt, measured = (
            [part.mean(axis=0) for part in pool_parts(draws.score(dealt))]
            for dealt in np.split(draws.deal(generator, 2 * DEALS_A_SET, set_aside), 2)
        )
        return np.stack([_pays_to_raise(terms, np.ones(PAIRS), *learnt), *measured])

    chosen, plain, raised = np.stack(list(run.blocks("Knowing the set-aside cards", sets, 1, block)), axis=1)
    return _strategy(terms, chosen > 0, np.ones_like(plain), plain, raised)


def pool_parts(scored: draws.Scored) -> tuple[Array, Array]:
    """The fraction of the pool that each pocket takes at one share, and if it alone were raised."""
    a, b, _ = draws.winners(scored, scored.ranks.T)
    won = (a | b).T
    shares = won.sum(axis=1, keepdims=True)
    return won * (1 / shares), won * (MOST_SHARES / (shares + MOST_SHARES - 1))


def _prizes(terms: Terms, plain: Array, raised: Array) -> tuple[Array, Array]:
    """In the price of a share. A raise feeds the pool too."""
    rate = terms.pool_rate / 10_000
    return plain * rate * PAIRS, raised * rate * (PAIRS + MOST_SHARES - 1)


def _pays_to_raise(terms: Terms, dealt: Array, plain: Array, raised: Array) -> Array:
    without, with_raise = _prizes(terms, plain, raised)
    return with_raise - without > (MOST_SHARES - 1) * dealt


def _strategy(terms: Terms, chosen: Array, dealt: Array, plain: Array, raised: Array) -> Strategy:
    without, with_raise = _prizes(terms, plain, raised)
    won, staked = np.where(chosen, with_raise, without), np.where(chosen, MOST_SHARES, 1) * dealt
    return Strategy(
        float((chosen * dealt).sum() / dealt.sum()), intervals.ratio(won.sum(axis=1), staked.sum(axis=1))
    )
