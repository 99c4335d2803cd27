from itertools import combinations

import numpy as np
import pytest

from fairhall._internal.games.holdem.lab import draws, kernel, odds, raising
from fairhall._internal.games.holdem.lab.lookups import lookups
from fairhall._internal.games.holdem.rules import cards, prizes
from fairhall._internal.games.holdem.rules.prizes import Pools
from fairhall._internal.games.holdem.rules.table import Table
from fairhall._internal.games.holdem.rules.terms import Terms
from fairhall._internal.lab.blocks import Run

pytestmark = pytest.mark.xdist_group("numba")

# The opponents, the board and the burned cards, with the prizes that are won.
RARE = [
    ("AsKs 2c3d 4c5d 7c8d", "QsJsTs 2d 9h", "3c 4d 6h", "BC"),
    ("AsAh 2c3d 4c5d 7c8d", "AdAc Kh 9s 2d", "3c 4d 6h", "B"),
    ("AsAh 2c3d 4c5d 7c8d", "AdAc Kh Ks 2d", "3c 4d 6h", "BC"),
    ("2h3h 2c3d 4c5d 7c8d", "AsKsQsJsTs", "3c 4d 6h", "B"),
    ("Ks3h 2c3d 4c5d 7c8d", "9c9d9h9s 2d", "3c 4d 6h", "AC"),
    ("As3h 2c3d 4c5d 7c8d", "9c9d9h9s 2d", "3c 4d 6h", "BC"),
    ("Ks3h 2c3d 4c5d 7c8d", "9c9d9h9s Ad", "3c 4d 6h", "B"),
    ("Ks3h 2c3d 4c5d 7c8d", "9c9d9h9s 2d", "Ac Ad Ah", "AC"),
    ("Th2h 2c3d 4c5d 7c8d", "6h7h8h9h Kd", "3c 4d 6s", "BC"),
    ("Th2h 2c3d 4c5d 7c8d", "5h6h7h8h9h", "3c 4d 6s", "B"),
    ("8s8h 2c3d 4c5d 7c2d", "8c8d 4h4s Kd", "3c 5s 6s", "B"),
    ("8s8h 2c3d 4c5d 7c2d", "8c8d 9d Td Kh", "3c 5s 6s", "A"),
]


def as_dealt(opponents, board, burned):
    opponents, board, burned = map(cards.read, (opponents, board, burned))
    flop, turn, river = board[:3], board[3], board[4]
    return [*opponents[::2], *opponents[1::2], burned[0], *flop, burned[1], turn, burned[2], river]


def pairs_left(deal):
    return [(high, low) for low, high in combinations(sorted(set(cards.DECK) - set(deal)), 2)]


@pytest.fixture(scope="module")
def dealt():
    """Constructed draws, plain ones, and some from decks that are rich in flushes and in four of a kind."""
    generator = np.random.default_rng(5)
    two_suits, six_ranks = draws.WHOLE_DECK[::2].copy(), draws.WHOLE_DECK[-24:].copy()
    return np.concatenate(
        [
            np.array([as_dealt(*case[:3]) for case in RARE], np.int8),
            draws.deal(generator, 300),
            draws.deal(generator, 100, two_suits),
            draws.deal(generator, 100, six_ranks),
        ]
    )


def test_the_kernel_agrees_with_the_rules_draw_for_draw(dealt):
    counts, scored = kernel.count_winners(dealt, lookups()), draws.score(dealt)
    masks = dict(zip("ABC", draws.winners(scored, scored.ranks.T), strict=True))
    won = []
    for draw, deal in enumerate(dealt.tolist()):
        assert len(set(deal)) == 16
        ruled = prizes.winners(Table.dealt_from(deal), pairs_left(deal))
        assert counts[:, draw].tolist() == [len(ruled.get(prize, ())) for prize in "ABC"]
        for prize, mask in masks.items():
            found = {divmod(pocket, 52) for pocket in scored.pockets[draw, mask[:, draw]].tolist()}
            assert found == ruled.get(prize, set())
        won.append("".join(ruled))
    assert won[: len(RARE)] == [case[3] for case in RARE]


@pytest.mark.parametrize("tickets", [1, 5, 70])
def test_a_sale_of_few_tickets_has_the_winners_that_the_rules_give(dealt, tickets):
    scored = draws.score(dealt)
    sold = np.random.default_rng(tickets).permutation(630)[: 2 * tickets].reshape(tickets, 2)
    masks = dict(zip("ABC", draws.winners(scored, scored.ranks.T[sold]), strict=True))
    for draw, deal in enumerate(dealt.tolist()):
        pockets = [divmod(pocket, 52) for pocket in scored.pockets[draw, sold[:, 1]].tolist()]
        ruled = prizes.winners(Table.dealt_from(deal), pockets)
        for prize, mask in masks.items():
            assert mask[:, 1, draw].tolist() == [pocket in ruled.get(prize, ()) for pocket in pockets]


def test_a_raise_takes_what_the_rules_would_pay(dealt):
    scored, share = draws.score(dealt[:30]), 10**9
    plain, raised = raising.takings(scored)
    for draw, deal in enumerate(dealt[:30].tolist()):
        best = plain[draw].argmax()
        pocket = divmod(int(scored.pockets[draw, best]), 52)
        for shares, taken in ((1, plain), (5, raised)):
            held = dict.fromkeys(pairs_left(deal), 1) | {pocket: shares}
            awards = prizes.award(Table.dealt_from(deal), held, Pools(share * sum(held.values()), 0))
            paid = sum(prizes.ticket_prizes(awards, pocket, shares).values())
            assert taken[draw, best] == pytest.approx(paid / share)


def test_the_odds_hold_a_long_runs_figures_on_any_number_of_cores():
    found = odds.with_all_sold(Run(1, cores=1), 400_000)
    assert found == odds.with_all_sold(Run(1, cores=3), 400_000) != odds.with_all_sold(Run(2), 400_000)
    for prize, one_in in {"A": 5.3374, "B": 763.1, "C": 31_400, "any": 5.2998}.items():
        assert found[prize].low < 1 / one_in < found[prize].high
    # Had every ticket been counted as a trial of its own, this would be 4%.
    assert (found["C"].high - found["C"].low) / found["C"].value > 0.25


def test_a_lone_ticket_always_wins_and_prize_a_does_not_depend_on_the_others():
    sales = odds.by_tickets_sold(Run(1), 2000)
    assert sales[0].prizes["any"].value == 1
    assert len({sale.prizes["A"] for sale in sales}) == 1
    b = [sale.prizes["B"].value for sale in sales]
    assert b == sorted(b, reverse=True)


def test_aces_are_worth_most_and_knowing_the_set_aside_cards_gains_more():
    hands = raising.starting_hands(Run(1), Terms(), 20_000)
    worth = {hand: estimate.value for hand, estimate in hands.worth.items()}
    combos = [{"s": 4, "o": 12}.get(hand[-1], 6) for hand in worth]
    assert (len(worth), sum(combos), max(worth, key=worth.get)) == (169, 1326, "AA")
    assert np.average(list(worth.values()), weights=combos) == pytest.approx(1, abs=0.005)
    knowing = raising.knowing_the_set_aside(Run(1), Terms(), 10)
    returns = [hands.gains.sold_once, hands.gains.sold_often, knowing.sold_once, knowing.sold_often]
    assert [strategy.returned.value for strategy in returns] == pytest.approx(
        [0.69, 0.80, 0.88, 1.05], rel=0.1
    )


def test_a_hand_that_was_only_lucky_while_learning_costs_the_raiser():
    learnt, measured = (
        np.array([[1, 1], [9, 0], [45, 0]]),
        np.array([[[1, 1]] * 2, [[0, 2]] * 2, [[0, 10]] * 2]),
    )
    strategy = raising.gains(Terms(), learnt, measured).sold_once
    assert (strategy.raised, strategy.returned.value) == (0.5, pytest.approx(0.6 * 2 / 6))


def test_a_function_still_compiles_where_there_is_nowhere_to_cache_it():
    assert kernel._compiled(eval("lambda number: number + 1"))(1) == 2
