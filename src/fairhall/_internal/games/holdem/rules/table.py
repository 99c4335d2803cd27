"""The cards on the table (3)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from fairhall._internal.games.holdem.rules import hands
from fairhall._internal.games.holdem.rules.cards import Card, Pocket
from fairhall._internal.games.holdem.rules.hands import Hand

OPPONENTS = 4
SET_ASIDE = 16


@dataclass(frozen=True)
class Table:
    opponents: tuple[Pocket, ...]
    board: tuple[Card, ...]

    @classmethod
    def dealt_from(cls, deck: Sequence[Card]) -> "Table":
        """Twice round the opponents; then a burn and the flop, a burn and the turn, a burn and the river."""
        opponents = tuple((deck[seat], deck[OPPONENTS + seat]) for seat in range(OPPONENTS))
        return cls(opponents, (*deck[9:12], deck[13], deck[15]))

    def rank(self, pocket: Pocket) -> int:
        return hands.rank(self.board + pocket)

    def hand(self, pocket: Pocket) -> Hand:
        return hands.best_five(self.board + pocket)

    @cached_property
    def top_opponent(self) -> int:
        """The seat of the hand to beat."""
        return min(range(len(self.opponents)), key=lambda seat: self.rank(self.opponents[seat]))

    @cached_property
    def to_beat(self) -> Hand:
        return self.hand(self.opponents[self.top_opponent])
