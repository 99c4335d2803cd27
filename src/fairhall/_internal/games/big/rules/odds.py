"""What the Jackpots cost when many cards play, and the first to be full ends the game for the rest (6a)."""

from itertools import product
from math import comb, prod

from fairhall._internal.games.big.rules.terms import LAYOUT, Terms

_COLUMN = len(LAYOUT.columns[0])
_BALLS = len(LAYOUT.balls)


def jackpot_cost_among(terms: Terms, cards: int) -> float:
    """In cents a card, with every card dealt independently and claimed in time."""
    return sum(
        _first_full_on(call, cards) * terms.levels[level - 1].prize_cents
        for call in range(1, _BALLS + 1)
        if (level := terms.level_on(call))
    )


def _first_full_on(call: int, cards: int) -> float:
    """The chance that one card is full on this call, and none of the others before it.

    Cards share their balls, but are independent once it is known how many have come from each column.
    """
    chance = 0.0
    for first, second in product(range(_COLUMN + 1), repeat=2):
        if not 0 <= (third := call - 1 - first - second) <= _COLUMN:
            continue
        called = (first, second, third)
        before = _full(called)
        after = sum(
            (_COLUMN - count) / (_BALLS - call + 1) * _full((*called[:at], count + 1, *called[at + 1 :]))
            for at, count in enumerate(called)
        )
        likelihood = prod(comb(_COLUMN, count) for count in called) / comb(_BALLS, call - 1)
        chance += likelihood * (after - before) * (1 - before) ** (cards - 1)
    return chance


def _full(called: tuple[int, ...]) -> float:
    return prod(comb(count, LAYOUT.side) / comb(_COLUMN, LAYOUT.side) for count in called)
