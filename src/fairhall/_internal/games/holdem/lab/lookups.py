"""Everything that the kernel knows about poker, taken from `rules.holdem`."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

import numpy as np

from fairhall._internal.games.holdem.rules import hands
from fairhall._internal.games.holdem.rules.table import SET_ASIDE, Table
from fairhall._internal.lab.blocks import Array

NO_HAND = 9999
"""Worse than any rank."""


class Lookups(NamedTuple):
    opponents: Array
    """Where each opponent's two cards come in the deal."""
    board: Array
    board_class: Array
    """A number for the board's five card ranks in any order, by those ranks read as digits in base 13."""
    alone: Array
    """The rank of the board by its class, suits aside."""
    with_pocket: Array
    """The rank of seven cards by the board's class and the pocket's pair of card ranks, suits aside."""
    flush: Array
    """The rank of the cards in one suit, by a bit for each."""
    weakest_bad_beat: int


@cache
def lookups() -> Lookups:
    places = Table.dealt_from(range(SET_ASIDE))
    boards, alone = _unsuited(5)
    sevens, ranks = _unsuited(7)
    weights = 8 ** np.arange(13)
    pockets = np.array([weights[high] + weights[low] for high in range(13) for low in range(high + 1)])
    in_order = weights[np.indices((13,) * 5).reshape(5, -1)].sum(axis=0)
    flush = np.full(1 << 13, NO_HAND, np.int16)
    for size in (5, 6, 7):
        for held in combinations(range(13), size):
            flush[sum(1 << rank for rank in held)] = hands.rank([4 * rank for rank in held])
    return Lookups(
        np.array(places.opponents),
        np.array(places.board),
        boards.searchsorted(in_order).astype(np.int16),
        alone,
        ranks[sevens.searchsorted(boards[:, None] + pockets)],
        flush,
        hands.WEAKEST_FOUR_OF_A_KIND,
    )


def _unsuited(size: int) -> tuple[Array, Array]:
    """Every choice of card ranks, as its counts read in base 8, in order, and the rank of each."""
    choices = list(combinations_with_replacement(range(13), size))
    keys = (8 ** np.array(choices)).sum(axis=1)
    order = keys.argsort()
    return keys[order], np.array([_rank(choice) for choice in choices], np.int16)[order]


def _rank(card_ranks: Sequence[int]) -> int:
    if any(first == fifth for first, fifth in zip(card_ranks, card_ranks[4:], strict=False)):
        return NO_HAND
    return hands.rank([4 * rank + place % 4 for place, rank in enumerate(card_ranks)])
