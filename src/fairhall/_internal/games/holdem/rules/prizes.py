"""Who wins a draw, and how much (4, 7). It works by hand, so it costs the same for any number of tickets."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from fairhall._internal.games.holdem.rules import hands
from fairhall._internal.games.holdem.rules.cards import Pocket
from fairhall._internal.games.holdem.rules.table import Table
from fairhall._internal.games.holdem.rules.terms import SHARE_CENTS, Terms
from fairhall._internal.money import Cents, portion

Prize = Literal["A", "B", "C"]


@dataclass(frozen=True)
class Award:
    prize: Prize
    pockets: frozenset[Pocket]
    shares: int
    share_cents: Cents

    @property
    def total_cents(self) -> Cents:
        return Cents(self.shares * self.share_cents)


@dataclass(frozen=True)
class Pools:
    pool: int
    jackpot: int


@dataclass(frozen=True)
class Settlement:
    sales_cents: int
    carried_in: Pools
    at_stake: Pools
    """What was carried in, with this draw's part of its sales."""
    awards: tuple[Award, ...]
    restart_cents: int
    """From the reserve, when the jackpot has been won."""

    @property
    def paid(self) -> Pools:
        jackpot = sum(award.total_cents for award in self.awards if award.prize == "C")
        return Pools(sum(award.total_cents for award in self.awards) - jackpot, jackpot)

    @property
    def carried_out(self) -> Pools:
        """A share rounds down, and the odd cents stay where they were."""
        return Pools(
            self.at_stake.pool - self.paid.pool,
            self.at_stake.jackpot - self.paid.jackpot + self.restart_cents,
        )


def winners(table: Table, sold: Collection[Pocket]) -> dict[Prize, frozenset[Pocket]]:
    ranks = {pocket: table.rank(pocket) for pocket in sold}
    # Beating an opponent means beating the board, so a pocket card plays. A tie loses.
    beat_the_table = frozenset(pocket for pocket in ranks if ranks[pocket] < table.to_beat.rank)
    bad_beats = {pocket: rank for pocket, rank in ranks.items() if is_bad_beat(table, rank)}
    won: dict[Prize, frozenset[Pocket]] = {
        "A": beat_the_table,
        "B": frozenset() if beat_the_table else _best(ranks),
        "C": _best(bad_beats),
    }
    return {prize: pockets for prize, pockets in won.items() if pockets}


def is_bad_beat(table: Table, rank: int) -> bool:
    """A hand above the board alone uses a pocket card that matters, and so does any opponent's that is as good."""
    return table.to_beat.rank <= rank <= hands.WEAKEST_FOUR_OF_A_KIND and rank < hands.rank(table.board)


def award(table: Table, shares: Mapping[Pocket, int], at_stake: Pools) -> tuple[Award, ...]:
    awards = []
    for prize, pockets in winners(table, shares).items():
        count = sum(shares[pocket] for pocket in pockets)
        awards.append(
            Award(
                prize, pockets, count, Cents((at_stake.jackpot if prize == "C" else at_stake.pool) // count)
            )
        )
    return tuple(awards)


def fund(terms: Terms, carried_in: Pools, shares: int) -> Pools:
    sales = shares * SHARE_CENTS
    return Pools(
        carried_in.pool + portion(sales, terms.pool_rate),
        carried_in.jackpot + portion(sales, terms.jackpot_rate),
    )


def settle(terms: Terms, table: Table, shares: Mapping[Pocket, int], carried_in: Pools) -> Settlement:
    at_stake = fund(terms, carried_in, sum(shares.values()))
    awards = award(table, shares, at_stake)
    restart = terms.jackpot_restart_cents if any(won.prize == "C" for won in awards) else 0
    return Settlement(
        sales_cents=sum(shares.values()) * SHARE_CENTS,
        carried_in=carried_in,
        at_stake=at_stake,
        awards=awards,
        restart_cents=restart,
    )


def ticket_prizes(awards: Sequence[Award], pocket: Pocket, shares: int) -> dict[Prize, Cents]:
    return {won.prize: Cents(shares * won.share_cents) for won in awards if pocket in won.pockets}


def _best(ranks: Mapping[Pocket, int]) -> frozenset[Pocket]:
    best = min(ranks.values(), default=0)
    return frozenset(pocket for pocket, rank in ranks.items() if rank == best)
