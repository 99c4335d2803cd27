"""Exact odds for one card, by inclusion and exclusion over a pattern's placements."""

from collections import Counter
from fractions import Fraction
from functools import cache
from math import comb

from fairhall._internal.games.starship.rules.patterns import LAYOUT
from fairhall._internal.games.starship.rules.tables import Table
from fairhall._internal.rules.bingo import Pattern, tier_by_tier


def chance_within(pattern: Pattern, calls: int) -> Fraction:
    """The chance that a card has the pattern by this call."""
    balls = len(LAYOUT.balls)
    terms = (Fraction(weight * comb(calls, size), comb(balls, size)) for size, weight in _unions(pattern))
    return sum(terms, Fraction())


@cache
def tier_chances(table: Table) -> tuple[Fraction, ...]:
    """For each tier, the chance that a card wins that tier and no better one."""
    return tier_by_tier([chance_within(table.pattern, tier.within_calls) for tier in table.tiers])


def hit_rate(table: Table) -> Fraction:
    return sum(tier_chances(table), Fraction())


def return_to_player(table: Table) -> Fraction:
    return _moment(table, 1)


def variance(table: Table) -> Fraction:
    """Of one card's prize, measured in its price."""
    return _moment(table, 2) - _moment(table, 1) ** 2


def _moment(table: Table, power: int) -> Fraction:
    multiples = (Fraction(tier.prize_cents, table.price_cents) ** power for tier in table.tiers)
    return sum(
        (chance * paid for chance, paid in zip(tier_chances(table), multiples, strict=True)), Fraction()
    )


@cache
def _unions(pattern: Pattern) -> tuple[tuple[int, int], ...]:
    """Each size that a union of placements has, with the sum of those unions' signs."""
    signs: Counter[int] = Counter()
    for placement in pattern.placements:
        squares = sum(1 << square for square in placement if square != LAYOUT.free_square)
        for union, sign in list(signs.items()):
            signs[union | squares] -= sign
        signs[squares] += 1
    sizes: Counter[int] = Counter()
    for union, sign in signs.items():
        sizes[union.bit_count()] += sign
    return tuple(sizes.items())
