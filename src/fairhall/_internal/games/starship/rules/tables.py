"""Prize tables (6). They are data: a game is judged by the table that it was sold under."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from fairhall._internal.games.starship.rules.patterns import LAYOUT, PATTERNS
from fairhall._internal.money import Cents, dollars
from fairhall._internal.refusals import Malformed
from fairhall._internal.rules.bingo import Pattern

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
    def title(self) -> str:
        return f"{self.pattern.title} at {dollars(self.price_cents)}"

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


def check(rules: Rules) -> None:
    """Refuse proposed tables that could not be played as they are written."""
    if not rules.tables:
        raise Malformed("no-tables", "There is no prize table.")
    for table in rules.tables:
        check_table(table)
    for title, count in Counter(table.title for table in rules.tables).items():
        if count > 1:
            raise Malformed("repeated-table", f"There are two tables for {title}.")


def check_table(table: Table) -> None:
    if PATTERNS.get(table.name) != table.pattern:
        raise Malformed(
            "unknown-pattern", f"There is no pattern {table.name[:40]!r}. Choose from {', '.join(PATTERNS)}."
        )
    if table.price_cents < 1:
        raise Malformed("price", f"{table.title}: a card must cost something.")
    if not table.tiers:
        raise Malformed("no-tiers", f"{table.title} has no prizes.")
    for tier in table.tiers:
        if not 1 <= tier.within_calls <= len(LAYOUT.balls):
            raise Malformed(
                "tier-calls",
                f"{table.title}: a tier is 1 to {len(LAYOUT.balls)} calls, not {tier.within_calls}.",
            )
        if tier.prize_cents < 1:
            raise Malformed(
                "tier-prize", f"{table.title}: the tier of {tier.within_calls} calls must pay something."
            )
    for earlier, later in pairwise(table.tiers):
        if later.within_calls == earlier.within_calls:
            raise Malformed("repeated-tier", f"{table.title} has two prizes for {later.within_calls} calls.")
        if later.within_calls < earlier.within_calls:
            raise Malformed(
                "tier-order", f"{table.title}: the tiers must go from the fewest calls to the most."
            )
        if later.prize_cents > earlier.prize_cents:
            raise Malformed(
                "tier-order",
                f"{table.title} pays more for {later.within_calls} calls ({dollars(later.prize_cents)}) "
                f"than for {earlier.within_calls} ({dollars(earlier.prize_cents)}).",
            )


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
