"""Prize tables (6). They are data: a game is judged by the table that it was sold under."""

from dataclasses import dataclass

from fairhall.money import Cents, dollars
from fairhall.refusals import Malformed
from fairhall.rules.bingo import Pattern
from fairhall.rules.starship.patterns import PATTERNS

MOST_CARDS = 20  # (3g)


@dataclass(frozen=True)
class Tier:
    within_calls: int
    prize_cents: Cents


@dataclass(frozen=True)
class Table:
    """One pattern at one price, with its tiers from the fewest calls to the most."""

    name: str
    pattern: Pattern
    price_cents: Cents
    tiers: tuple[Tier, ...]

    @property
    def last_call(self) -> int:
        return self.tiers[-1].within_calls

    def prize_on(self, call: int) -> Cents:
        """One prize a card: the first tier that the completing call is within (4)."""
        return next((tier.prize_cents for tier in self.tiers if call <= tier.within_calls), Cents(0))

    def stake(self, cards: int) -> Cents:
        if not 1 <= cards <= MOST_CARDS:
            raise Malformed("card-count", f"A game has 1 to {MOST_CARDS} cards, not {cards}.")
        return Cents(self.price_cents * cards)  # (3h)


@dataclass(frozen=True)
class Rules:
    tables: tuple[Table, ...]

    def table(self, pattern: str, price_cents: int) -> Table:
        priced = {table.price_cents: table for table in self.tables if table.name == pattern}
        if not priced:
            names = ", ".join(dict.fromkeys(table.name for table in self.tables))
            raise Malformed("unknown-pattern", f"There is no pattern {pattern[:40]!r}. Choose from {names}.")
        if price_cents not in priced:
            prices = ", ".join(dollars(price) for price in priced)
            raise Malformed("unknown-price", f"A card costs one of {prices}, not {dollars(price_cents)}.")
        return priced[Cents(price_cents)]


_PRICES = (15, 25, 50)

# For each count of calls, the prize in dollars at each price.
_PUBLISHED_PRIZES = {
    "one-line": {7: (150, 250, 500), 11: (15, 25, 50), 16: (3, 5, 10), 20: (1, 2, 4), 24: (1, 1, 2)},
    "block-of-9": {19: (300, 500, 1000), 23: (60, 100, 200), 30: (6, 10, 20), 35: (3, 5, 10), 42: (1, 1, 2)},
    "parallel": {
        22: (300, 500, 1000),
        26: (60, 100, 200),
        31: (9, 15, 30),
        35: (3, 5, 10),
        39: (1, 2, 4),
        43: (1, 1, 2),
    },
    "block-of-4": {4: (15, 25, 50), 6: (6, 10, 20), 10: (3, 5, 10), 14: (1, 2, 4), 19: (1, 1, 2)},
    "bingo-plus": {
        6: (60, 100, 200),
        9: (30, 50, 100),
        12: (12, 20, 40),
        15: (3, 5, 10),
        20: (1, 2, 4),
        25: (1, 1, 2),
    },
}

PUBLISHED = Rules(
    tuple(
        Table(
            name,
            PATTERNS[name],
            Cents(price),
            tuple(Tier(calls, Cents(100 * prizes[column])) for calls, prizes in tiers.items()),
        )
        for name, tiers in _PUBLISHED_PRIZES.items()
        for column, price in enumerate(_PRICES)
    )
)
