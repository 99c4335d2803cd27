"""What is still due on claims that came in time, and that a game was settled without."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from fairhall._internal.games.big.rules import claims, prizes
from fairhall._internal.games.big.rules.claims import Claim
from fairhall._internal.games.big.rules.prizes import Pools, Prize
from fairhall._internal.games.big.rules.terms import Terms
from fairhall._internal.money import Cents
from fairhall._internal.rules.bingo import Card


def payments(
    terms: Terms,
    *,
    cards: Mapping[int, Card],
    owners: Mapping[int, int],
    balls: Sequence[int],
    at_stake: Pools,
    settled: Sequence[Claim],
    delayed: Sequence[Sequence[Claim]],
) -> list[list[Prize]]:
    """What is paid for each group of delayed claims, in turn.

    The game is judged again with all the claims so far. Of each prize, a player gets what they would then have won,
    less what they have had of it already. Whoever has had more keeps it.
    """

    def judge(claimed: Iterable[Claim]) -> tuple[Prize, ...]:
        return prizes.pay(terms, claims.decide(terms, cards, balls, _merged(claimed)).wins, at_stake)

    known, paid, found = list(settled), list(judge(settled)), []
    for group in delayed:
        known += group
        found.append(_unpaid(judge(known), paid, owners))
        paid += found[-1]
    return found


def _merged(claimed: Iterable[Claim]) -> list[Claim]:
    """A card may be claimed more than once in a call."""
    marks: defaultdict[tuple[int, int], frozenset[int]] = defaultdict(frozenset)
    for claim in claimed:
        marks[claim.call, claim.card] |= claim.marked
    return [Claim(call, card, marked) for (call, card), marked in marks.items()]


def _unpaid(due: Sequence[Prize], paid: Sequence[Prize], owners: Mapping[int, int]) -> list[Prize]:
    owed_to_player, paid_on_card = Counter[tuple[int, str]](), Counter[tuple[int, str]]()
    for prize in due:
        owed_to_player[owners[prize.win.card], prize.win.prize] += prize.cents
    for prize in paid:
        owed_to_player[owners[prize.win.card], prize.win.prize] -= prize.cents
        paid_on_card[prize.win.card, prize.win.prize] += prize.cents
    unpaid = []
    for prize in due:
        win = prize.win
        theirs = owners[win.card], win.prize
        if (cents := min(prize.cents - paid_on_card[win.card, win.prize], owed_to_player[theirs])) > 0:
            owed_to_player[theirs] -= cents
            unpaid.append(Prize(win, Cents(cents)))
    return unpaid
