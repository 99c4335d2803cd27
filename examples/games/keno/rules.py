"""What a ticket pays, and its odds. This module is pure."""

from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from math import comb

from fairhall._internal.refusals import Malformed

NUMBERS = range(1, 13)
PICKS, DRAWN = 3, 4


@dataclass(frozen=True)
class Terms:
    price_cents: int = 100
    two_hits_cents: int = 200
    three_hits_cents: int = 1500
    interval_seconds: int = 30

    @property
    def prizes(self) -> dict[int, int]:
        """By the number of hits."""
        return {2: self.two_hits_cents, 3: self.three_hits_cents}


def check_picks(picks: Collection[int]) -> None:
    if not len(picks) == len(set(picks).intersection(NUMBERS)) == PICKS:
        raise Malformed("picks", f"Pick {PICKS} different numbers from 1 to {len(NUMBERS)}.")


def prize(terms: Terms, picks: Collection[int], balls: Collection[int]) -> int:
    return terms.prizes.get(len(set(picks) & set(balls)), 0)


def chance(hits: int) -> Fraction:
    return Fraction(comb(DRAWN, hits) * comb(len(NUMBERS) - DRAWN, PICKS - hits), comb(len(NUMBERS), PICKS))


def return_to_player(terms: Terms) -> Fraction:
    return sum((chance(hits) * cents for hits, cents in terms.prizes.items()), Fraction()) / terms.price_cents
