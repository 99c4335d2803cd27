"""What the wins pay (7)."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fairhall._internal.games.big.rules.claims import CONSOLATION, JACKPOT, Win
from fairhall._internal.games.big.rules.terms import Terms
from fairhall._internal.money import Cents, portion

HALL_POOLS = ("part1", "part2", CONSOLATION)

Pools = Mapping[str, int]


@dataclass(frozen=True)
class Prize:
    win: Win
    cents: Cents


@dataclass(frozen=True)
class Settlement:
    sales_cents: int
    carried_in: Pools
    at_stake: Pools
    prizes: tuple[Prize, ...]

    def paid_from(self, pool: str) -> int:
        return sum(prize.cents for prize in self.prizes if prize.win.prize == pool)

    @property
    def shortfall_cents(self) -> int:
        """What the reserve must add for the Jackpot Pool to pay."""
        return max(0, self.paid_from(JACKPOT) - self.at_stake[JACKPOT])

    @property
    def carried_out(self) -> dict[str, int]:
        left = {pool: cents - self.paid_from(pool) for pool, cents in self.at_stake.items()}
        return left | {JACKPOT: left[JACKPOT] + self.shortfall_cents}


def fund(terms: Terms, carried_in: Pools, sales: int) -> dict[str, int]:
    rates = {
        "part1": terms.part1_rate,
        "part2": terms.part2_rate,
        CONSOLATION: terms.consolation_rate,
        JACKPOT: terms.jackpot_rate,
    }
    return {pool: carried_in.get(pool, 0) + portion(sales, rate) for pool, rate in rates.items()}


def amounts(terms: Terms, at_stake: Pools) -> dict[str, int]:
    """What each shared prize is worth in all."""
    return {pool: at_stake[pool] for pool in HALL_POOLS} | {
        extra.kind: extra.prize_cents for extra in terms.extras
    }


def pay(terms: Terms, wins: Sequence[Win], at_stake: Pools) -> tuple[Prize, ...]:
    """Shares go by card and round down. A Jackpot is never split."""
    worth, sharing = amounts(terms, at_stake), Counter(win.prize for win in wins)
    return tuple(
        Prize(
            win,
            Cents(
                terms.levels[win.level - 1].prize_cents
                if win.level
                else worth[win.prize] // sharing[win.prize]
            ),
        )
        for win in wins
    )


def settle(terms: Terms, wins: Sequence[Win], carried_in: Pools, sales: int) -> Settlement:
    at_stake = fund(terms, carried_in, sales)
    return Settlement(sales, carried_in, at_stake, pay(terms, wins, at_stake))
