"""Many games at once: how long they last, how often prizes are shared, and what the pools pay."""

from dataclasses import dataclass
from functools import partial
from itertools import permutations

import numpy as np

from fairhall._internal.games.big.rules import prizes
from fairhall._internal.games.big.rules.prizes import HALL_POOLS
from fairhall._internal.games.big.rules.terms import FULL_CARD, LAYOUT, Terms
from fairhall._internal.lab.blocks import Array, Run
from fairhall._internal.rules.bingo import Pattern

_CARDS_A_BLOCK = 200_000
_COLUMNS = [np.array(list(permutations(column, LAYOUT.side)), np.uint8).T for column in LAYOUT.columns]


@dataclass(frozen=True)
class Played:
    """By game."""

    ended_on: Array
    winners: Array
    """How many cards win each of the hall's pools, by pool and game."""


@dataclass(frozen=True)
class Pool:
    won: float
    """The fraction of games in which it is won."""
    tied: float
    """The fraction of games in which it is shared."""
    paid: float
    """The fraction of sales that it pays in the same game. The rest of its rate is carried to the next."""


@dataclass(frozen=True)
class Crowd:
    cards: int
    ended_on: dict[int, float]
    """The fraction of games that end on each call."""
    pools: dict[str, Pool]

    @property
    def mean_calls(self) -> float:
        return sum(call * fraction for call, fraction in self.ended_on.items())

    def ended_by(self, fraction: float) -> int:
        """The call by which this fraction of games are over."""
        return list(self.ended_on)[np.cumsum(list(self.ended_on.values())).searchsorted(fraction)]


def deal(generator: np.random.Generator, games: int, cards: int) -> tuple[Array, Array]:
    """The numbers by square, game and card; and the balls by game and call."""
    columns = [
        column.take(generator.integers(column.shape[1], size=(games, cards)), axis=1) for column in _COLUMNS
    ]
    balls = generator.permuted(np.tile(LAYOUT.balls, (games, 1)), axis=1)
    return np.stack(columns, axis=1).reshape(-1, games, cards), balls


def play(terms: Terms, numbers: Array, balls: Array) -> Played:
    call_of = np.zeros((len(balls), max(LAYOUT.balls) + 1), np.uint8)
    np.put_along_axis(call_of, balls, np.arange(1, balls.shape[1] + 1), axis=1)
    calls = call_of.take(numbers + np.arange(0, call_of.size, call_of.shape[1])[:, None])

    def completed(pattern: Pattern) -> Array:
        first: Array = np.min(
            [calls[list(placement)].max(axis=0) for placement in pattern.placements], axis=0
        )
        return first

    # Until the Jackpots close, only a full card wins the Consolation. A pattern made by then waits for it to open.
    full, last_jackpot = completed(FULL_CARD), terms.levels[-1].within_calls
    consolation = np.where(
        full <= last_jackpot, full, np.maximum(completed(terms.consolation), last_jackpot + 1)
    )
    ended_on = consolation.min(axis=1)
    winners = [
        (claimed == np.minimum(claimed.min(axis=1), ended_on)[:, None]).sum(axis=1)
        for claimed in (completed(terms.part1), completed(terms.part2), consolation)
    ]
    return Played(ended_on, np.stack(winners))


def paid(terms: Terms, cards: int, winners: Array) -> Array:
    """The cents that each pool pays in each game, with nothing carried in."""
    funded = prizes.fund(terms, {}, cards * terms.price_cents)
    shares: Array = np.array([[funded[pool]] for pool in HALL_POOLS]) // np.maximum(winners, 1)
    return np.multiply(shares, winners, dtype=float)


def simulate(run: Run, terms: Terms, cards: int, games: int) -> Crowd:
    ended_on, totals = np.zeros(len(LAYOUT.balls) + 1), np.zeros((3, len(HALL_POOLS)))
    size = max(1, min(5000, _CARDS_A_BLOCK // cards))
    for played in run.blocks(f"{cards:,} cards", games, size, partial(_block, terms, cards)):
        ended_on += np.bincount(played.ended_on, minlength=len(ended_on))
        of_sales = paid(terms, cards, played.winners) / (cards * terms.price_cents)
        totals += np.sum([played.winners > 0, played.winners > 1, of_sales], axis=2)
    return Crowd(
        cards,
        {call: count / games for call, count in enumerate(ended_on.tolist()) if count},
        {pool: Pool(*means) for pool, means in zip(HALL_POOLS, (totals.T / games).tolist(), strict=True)},
    )


def _block(terms: Terms, cards: int, generator: np.random.Generator, games: int) -> Played:
    return play(terms, *deal(generator, games, cards))
