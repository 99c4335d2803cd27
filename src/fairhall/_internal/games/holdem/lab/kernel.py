"""The compiled loops. A card is a number as in `rules.holdem.cards`, and a lower rank is a better hand."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from fairhall._internal.games.holdem.lab.lookups import NO_HAND, Lookups
from fairhall._internal.lab.blocks import Array

F = TypeVar("F", bound=Callable[..., Any])

PAIRS = 630
_LEFT = 36
_RANK_PAIRS = 91


def _compiled(function: F) -> F:
    try:
        return cast(F, numba.njit(nogil=True, cache=True)(function))
    except RuntimeError:  # Numba can write its cache neither beside this file nor in the user's home.
        return cast(F, numba.njit(nogil=True)(function))


@_compiled
def deal(deck: Array, chances: Array) -> Array:
    """A card from the deck for each number from 0 to 1, with none twice in a row of them."""
    dealt = np.empty(chances.shape, np.int8)
    deck = deck.copy()
    for draw in range(len(chances)):
        for place in range(chances.shape[1]):
            chosen = place + int(chances[draw, place] * (len(deck) - place))
            deck[place], deck[chosen] = deck[chosen], deck[place]
            dealt[draw, place] = deck[place]
    return dealt


@_compiled
def count_winners(dealt: Array, known: Lookups) -> Array:
    """How many of the 630 pairs win A, B and C in each draw.

    Suits matter only to a flush, so pockets are scored in groups: one for each pair of card ranks, and one
    for each pocket that makes a flush.
    """
    won = np.zeros((3, len(dealt)), np.int16)
    ranks, sizes = np.empty(_RANK_PAIRS + PAIRS, np.int16), np.empty(_RANK_PAIRS + PAIRS, np.int16)
    left, cards = np.empty(13, np.int16), np.empty(52, np.int64)
    for draw in range(len(dealt)):
        board, suit, suited, to_beat, alone = _read_table(dealt, draw, known)
        left[:] = 4
        for place in range(dealt.shape[1]):
            left[dealt[draw, place] >> 2] -= 1
        groups = 0
        for high in range(13):
            for low in range(high):
                sizes[groups + low] = left[high] * left[low]
            sizes[groups + high] = left[high] * (left[high] - 1) // 2
            groups += high + 1
        for group in range(_RANK_PAIRS):
            ranks[group] = known.with_pocket[board, group]

        if suit >= 0:
            in_suit = _list_left(dealt, draw, suit, cards)
            needed = 5 - _bits(suited)
            for first in range(in_suit if needed else _LEFT):
                for second in range(first + 1, in_suit if needed == 2 else _LEFT):
                    one, other = cards[first], cards[second]
                    sizes[_rank_pair(one, other)] -= 1
                    ranks[groups] = known.flush[suited | _bit(one, suit) | _bit(other, suit)]
                    sizes[groups] = 1
                    groups += 1

        beat_the_table = 0
        for group in range(groups):
            beat_the_table += sizes[group] * (ranks[group] < to_beat)
        won[0, draw] = beat_the_table
        if not beat_the_table:
            won[1, draw] = _count_best(ranks, sizes, groups, to_beat, NO_HAND)
        if to_beat <= known.weakest_bad_beat:
            won[2, draw] = _count_best(ranks, sizes, groups, to_beat, min(known.weakest_bad_beat, alone - 1))
    return won


@_compiled
def score(dealt: Array, known: Lookups) -> tuple[Array, Array, Array, Array]:
    """For each draw: the 630 pockets, each as 52 times its higher card plus its lower, and their ranks; the
    rank to beat; and the weakest rank that is a Bad Beat."""
    pockets, ranks = np.empty((len(dealt), PAIRS), np.int16), np.empty((len(dealt), PAIRS), np.int16)
    to_beat, weakest = np.empty(len(dealt), np.int16), np.empty(len(dealt), np.int16)
    cards = np.empty(52, np.int64)
    for draw in range(len(dealt)):
        board, suit, suited, to_beat[draw], alone = _read_table(dealt, draw, known)
        weakest[draw] = min(known.weakest_bad_beat, alone - 1)
        _list_left(dealt, draw, 0, cards)
        pair = 0
        for first in range(_LEFT):
            for second in range(first):
                one, other = cards[first], cards[second]
                pockets[draw, pair] = 52 * max(one, other) + min(one, other)
                ranks[draw, pair] = min(
                    known.with_pocket[board, _rank_pair(one, other)],
                    known.flush[suited | _bit(one, suit) | _bit(other, suit)],
                )
                pair += 1
    return pockets, ranks, to_beat, weakest


@_compiled
def _read_table(dealt: Array, draw: int, known: Lookups) -> tuple[int, int, int, int, int]:
    """The board's class, the suit that it has three of or -1, its bits in that suit, the top opponent's rank,
    and its own."""
    digits, by_suit = 0, 0
    for place in range(5):
        card = int(dealt[draw, known.board[place]])
        digits = 13 * digits + (card >> 2)
        by_suit |= 1 << (13 * (card & 3) + (card >> 2))
    board, suit, suited = known.board_class[digits], -1, 0
    for each in range(4):
        held = (by_suit >> 13 * each) & 0x1FFF
        if _bits(held) >= 3:
            suit, suited = each, held
    to_beat = NO_HAND
    for seat in range(len(known.opponents)):
        one, other = int(dealt[draw, known.opponents[seat, 0]]), int(dealt[draw, known.opponents[seat, 1]])
        flush = known.flush[suited | _bit(one, suit) | _bit(other, suit)]
        to_beat = min(to_beat, known.with_pocket[board, _rank_pair(one, other)], flush)
    return board, suit, suited, to_beat, min(known.alone[board], known.flush[suited])


@_compiled
def _list_left(dealt: Array, draw: int, suit: int, cards: Array) -> int:
    """Fill `cards` with those not dealt, this suit first, and say how many are of it."""
    gone = 0
    for place in range(dealt.shape[1]):
        gone |= 1 << int(dealt[draw, place])
    count = in_suit = 0
    for step in range(4):
        for rank in range(13):
            cards[count] = card = 4 * rank + (suit + step & 3)
            count += 1 - (gone >> card & 1)
        if step == 0:
            in_suit = count
    return in_suit


@_compiled
def _count_best(ranks: Array, sizes: Array, groups: int, strongest: int, weakest: int) -> int:
    count = 0
    for group in range(groups):
        if sizes[group] and strongest <= ranks[group] <= weakest:
            count = sizes[group] + (count if ranks[group] == weakest else 0)
            weakest = ranks[group]
    return count


@_compiled
def _rank_pair(one: int, other: int) -> int:
    high, low = max(one, other) >> 2, min(one, other) >> 2
    return high * (high + 1) // 2 + low


@_compiled
def _bit(card: int, suit: int) -> int:
    return (card & 3 == suit) << (card >> 2)


@_compiled
def _bits(mask: int) -> int:
    count = 0
    while mask:
        mask &= mask - 1
        count += 1
    return count
