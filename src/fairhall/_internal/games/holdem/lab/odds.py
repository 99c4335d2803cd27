"""A ticket's chance of each prize."""

from dataclasses import dataclass

import numpy as np

from fairhall._internal.games.holdem.lab import draws, kernel
from fairhall._internal.games.holdem.lab.kernel import PAIRS
from fairhall._internal.games.holdem.lab.lookups import lookups
from fairhall._internal.lab import intervals
from fairhall._internal.lab.blocks import Array, Run
from fairhall._internal.lab.intervals import Estimate

PRIZES = ("A", "B", "C", "any")
TICKETS_SOLD = (1, 2, 5, 10, 30, 70, 210, PAIRS)
"""Each divides 630, so that one deal serves a whole number of separate sales."""

_MOST_BAD_BEATS = 134  # Four of a kind on the board, and every pocket that holds the best kicker.


@dataclass(frozen=True)
class Sale:
    tickets: int
    prizes: dict[str, Estimate]
    jackpot_won: Estimate
    """The chance that any of the draw's tickets wins C."""


def with_all_sold(run: Run, count: int) -> dict[str, Estimate]:
    known = lookups()

    def block(generator: np.random.Generator, size: int) -> Array:
        a, b, c = kernel.count_winners(draws.deal(generator, size), known)
        # When B and C are both won, the same tickets win them.
        return _moments(np.stack([a, b, c, a + np.maximum(b, c)]) / PAIRS)

    sums = sum(run.blocks("All 630 pairs sold", count, 1 << 15, block), np.zeros((len(PRIZES), 2)))
    return _chances(sums, count, PAIRS)


def by_tickets_sold(run: Run, count: int) -> list[Sale]:
    def block(generator: np.random.Generator, size: int) -> Array:
        scored = draws.score(draws.deal(generator, size))
        shuffled = generator.permuted(scored.ranks, axis=1).T.copy()
        found = []
        for tickets in TICKETS_SOLD:
            a, b, c = draws.winners(scored, shuffled.reshape(tickets, -1, size))
            won = [mask.reshape(-1, size) for mask in (a, b, c, a | b | c, c.any(axis=0))]
            found.append(_moments(np.stack([mask.sum(0, np.int16) / len(mask) for mask in won])))
        return np.stack(found)

    by_size = np.sum(list(run.blocks("By tickets sold", count, 500, block)), axis=0)
    return [
        Sale(tickets, _chances(sums[:-1], count, tickets), intervals.chance(sums[-1, 0], sums[-1, 1], count))
        for tickets, sums in zip(TICKETS_SOLD, by_size, strict=True)
    ]


def _chances(sums: Array, count: int, tickets: int) -> dict[str, Estimate]:
    most = {"C": min(1, _MOST_BAD_BEATS / tickets)}
    return {
        prize: intervals.chance(total, squares, count, most.get(prize, 1))
        for prize, (total, squares) in zip(PRIZES, sums, strict=True)
    }


def _moments(by_draw: Array) -> Array:
    return np.stack([by_draw.sum(axis=1), (by_draw * by_draw).sum(axis=1)], axis=1)
