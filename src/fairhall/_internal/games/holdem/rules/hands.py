"""The best five of five to seven cards (4), on the usual scale from 1, a royal flush, to 7,462."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from fairhall._internal.games.holdem.rules.cards import Card, check_distinct, read
from fairhall._internal.refusals import Malformed

Ranks = tuple[int, ...]

WEAKEST_FOUR_OF_A_KIND = 166

_ACE = 12
_HIGH_TO_LOW = range(_ACE, -1, -1)
_STRAIGHTS = [*(tuple(range(top, top - 5, -1)) for top in range(_ACE, 3, -1)), (3, 2, 1, 0, _ACE)]


@dataclass(frozen=True)
class Hand:
    category: str
    rank: int
    cards: tuple[Card, ...]
    """In the order in which they decide a comparison."""


def rank(cards: Sequence[Card]) -> int:
    """Lower is better."""
    suits = [card & 3 for card in cards]
    for suit in set(suits[: len(cards) - 4]):
        # Seven cards cannot hold a flush together with a full house or four of a kind.
        if suits.count(suit) >= 5:
            return _best(tuple(sorted(card >> 2 for card in cards if card & 3 == suit)), True)
    return _best(tuple(sorted([card >> 2 for card in cards])), False)


def best_five(cards: Sequence[Card]) -> Hand:
    """Of equal cards it takes the earlier. Give the board first, and a pocket card is used only where it helps."""
    five = min(combinations(cards, 5), key=rank)
    category, order = _classes()[rank(five) - 1]
    return Hand(category, rank(five), tuple(sorted(five, key=lambda card: order.index(card >> 2))))


@cache
def _best(ranks: Ranks, suited: bool) -> int:
    return min(_scale()[five, suited] for five in combinations(ranks, 5))


@cache
def _scale() -> dict[tuple[Ranks, bool], int]:
    return {
        (tuple(sorted(ranks)), "flush" in category): place
        for place, (category, ranks) in enumerate(_classes(), 1)
    }


@cache
def _classes() -> list[tuple[str, Ranks]]:
    """Every distinct hand, from the best down."""
    straights = set(map(frozenset, _STRAIGHTS))
    unconnected = [five for five in combinations(_HIGH_TO_LOW, 5) if frozenset(five) not in straights]
    categories: dict[str, Sequence[Ranks]] = {
        "royal-flush": _STRAIGHTS[:1],
        "straight-flush": _STRAIGHTS[1:],
        "four-of-a-kind": list(_shaped(4, 1)),
        "full-house": list(_shaped(3, 2)),
        "flush": unconnected,
        "straight": _STRAIGHTS,
        "three-of-a-kind": list(_shaped(3, 1, 1)),
        "two-pair": list(_shaped(2, 2, 1)),
        "one-pair": list(_shaped(2, 1, 1, 1)),
        "high-card": unconnected,
    }
    return [(category, ranks) for category, hands in categories.items() for ranks in hands]


def _shaped(*sizes: int) -> Iterator[Ranks]:
    """The hands made of groups of two sizes, best first. The smaller groups are the kickers (8)."""
    (large, large_count), (small, small_count) = Counter(sizes).items()
    for leading in combinations(_HIGH_TO_LOW, large_count):
        for trailing in combinations([r for r in _HIGH_TO_LOW if r not in leading], small_count):
            yield (*(r for r in leading for _ in range(large)), *(r for r in trailing for _ in range(small)))


def read_best(text: str) -> Hand:
    """Of five to seven cards as a person would type them."""
    held = read(text)
    if not 5 <= len(held) <= 7:
        raise Malformed("card-count", f"A hand is 5 to 7 cards, not {len(held)}.")
    check_distinct(held, "in this hand")
    return best_five(held)
