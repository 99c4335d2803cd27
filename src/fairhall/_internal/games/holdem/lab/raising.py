"""What each starting hand is worth, and what raising well gains.

All 630 pairs are sold equally often at one share, and one player may raise one ticket to the limit. Only the
pool counts.
"""

from dataclasses import dataclass

import numpy as np

from fairhall._internal.games.holdem.lab import draws
from fairhall._internal.games.holdem.lab.kernel import PAIRS
from fairhall._internal.games.holdem.rules.cards import DECK, RANKS, Card
from fairhall._internal.games.holdem.rules.terms import MOST_SHARES, Terms
from fairhall._internal.lab import intervals
from fairhall._internal.lab.blocks import Array, Run
from fairhall._internal.lab.intervals import Estimate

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
_ADDED = MOST_SHARES - 1


@dataclass(frozen=True)
class Strategy:
    raised: float
    """The fraction of tickets."""
    returned: Estimate
    """The fraction of everything staked, raises included."""


@dataclass(frozen=True)
class Gains:
    sold_once: Strategy
    """With one ticket on each pair. A prize may have few winners, so a raise competes with its own first share."""
    sold_often: Strategy
    """In the limit of many tickets on each pair, where one raise does not change what a share is worth."""


@dataclass(frozen=True)
class StartingHands:
    worth: dict[str, Estimate]
    """Of one share, in average shares."""
    gains: Gains


def hand_name(high: Card, low: Card) -> str:
    kind = "" if high // 4 == low // 4 else "s" if high % 4 == low % 4 else "o"
    return RANKS[high // 4] + RANKS[low // 4] + kind


def starting_hands(run: Run, terms: Terms, count: int) -> StartingHands:
    """The first half of the draws choose the hands to raise, and the second half measure that choice."""
    hand_of = np.array([HANDS.index(hand_name(max(a, b), min(a, b))) for a in DECK for b in DECK])

    def block(generator: np.random.Generator, size: int) -> Array:
        scored = draws.score(draws.deal(generator, size))
        hands = hand_of[scored.pockets].ravel()
        weights = [None, *(taken.ravel() for taken in takings(scored))]
        return np.stack([np.bincount(hands, weight, len(HANDS)) for weight in weights])

    sums = np.stack(list(run.blocks("Starting hands", count, _BLOCK, block)), axis=1)
    (dealt, plain, _), half = sums, sums.shape[1] // 2
    return StartingHands(
        {hand: intervals.ratio(plain[:, at], dealt[:, at]) for at, hand in enumerate(HANDS)},
        gains(terms, sums[:, :half].sum(axis=1), sums[:, half:]),
    )


def knowing_the_set_aside(run: Run, terms: Terms, sets: int) -> Gains:
    """For each set of 16 cards, some deals choose the pockets to raise, and others measure that choice."""

    def block(generator: np.random.Generator, _: int) -> Array:
        [set_aside] = draws.deal(generator, 1)
        halves = np.split(draws.deal(generator, 2 * DEALS_A_SET, set_aside), 2)
        return np.array([[np.ones(PAIRS), *np.mean(takings(draws.score(dealt)), axis=1)] for dealt in halves])

    return gains(terms, *np.stack(list(run.blocks("Knowing the set-aside cards", sets, 1, block)), axis=2))


def takings(scored: draws.Scored) -> tuple[Array, Array]:
    """What each pocket takes at one share, and if it alone is raised, in what one share puts into the pool."""
    a, b, _ = draws.winners(scored, scored.ranks.T)
    won = (a | b).T
    winners = won.sum(axis=1, keepdims=True)
    return won * (PAIRS / winners), won * (MOST_SHARES * (PAIRS + _ADDED) / (winners + _ADDED))


def gains(terms: Terms, learnt: Array, measured: Array) -> Gains:
    """Each holds the tickets dealt and their two takings, by hand. `measured` has them by block as well."""
    rate = terms.pool_rate / 10_000
    (seen, seen_plain, seen_raised), (dealt, plain, raised) = learnt, measured

    def strategy(expected: Array, taken: Array) -> Strategy:
        chosen = rate * (expected - seen_plain) > _ADDED * seen
        won, staked = rate * np.where(chosen, taken, plain), np.where(chosen, MOST_SHARES, 1) * dealt
        return Strategy(
            float((chosen * dealt).sum() / dealt.sum()), intervals.ratio(won.sum(axis=1), staked.sum(axis=1))
        )

    return Gains(strategy(seen_raised, raised), strategy(MOST_SHARES * seen_plain, MOST_SHARES * plain))
