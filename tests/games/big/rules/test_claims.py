from dataclasses import replace

import pytest

from fairhall._internal.games.big.rules import claims, prizes
from fairhall._internal.games.big.rules.claims import Claim
from fairhall._internal.games.big.rules.terms import PATTERNS, Extra, Terms
from tests.support.games.big import balls_filling, card

POOLS = {"part1": 100, "part2": 200, "consolation": 600}
TWINS = {1: card(1), 2: card(1)[3:] + card(1)[:3]}
"""No game deals two cards of the same numbers, but they are the shortest way to a tie."""


def paid(balls, claimed, cards=TWINS, terms=None):
    """Each claim is a call and a card, on which all that has been called is marked."""
    terms = terms or Terms()
    made = [Claim(call, serial, frozenset(cards[serial]) & {*balls[:call]}) for call, serial in claimed]
    decision = claims.decide(terms, cards, balls, made)
    won = prizes.pay(terms, decision.wins, POOLS)
    return {(prize.win.prize, prize.win.card): prize.cents for prize in won}, decision.ended_on


@pytest.mark.parametrize(
    ("call", "dollars"),
    [
        (9, 100_000),
        (12, 100_000),
        (13, 10_000),
        (14, 10_000),
        (15, 1_000),
        (16, 1_000),
        (17, None),
        (45, None),
    ],
)
def test_a_full_card_wins_the_jackpot_of_its_call_if_any_and_the_consolation_and_ends_the_game(call, dollars):
    jackpot = {("jackpot", 1): 100 * dollars} if dollars else {}
    shared = {(pool, 1): cents for pool, cents in POOLS.items()}
    assert paid(balls_filling((card(1), call)), [(call, 1), (call + 1, 2)]) == (jackpot | shared, call)


@pytest.mark.parametrize(
    ("full_on", "claimed_on", "dollars"),
    [(11, 12, 10_000), (12, 13, 10_000), (12, 15, 1_000), (13, 14, 1_000), (15, 16, 0), (12, 17, 0)],
)
def test_a_late_full_card_loses_its_jackpot_level(full_on, claimed_on, dollars):
    won, _ = paid(balls_filling((card(1), full_on)), [(claimed_on, 1)])
    assert (won.get(("jackpot", 1), 0), won["consolation", 1]) == (100 * dollars, 600)


def test_cards_that_claim_on_one_call_share_each_pool_and_each_has_the_whole_jackpot():
    won, _ = paid(balls_filling((card(1), 16)), [(16, 1), (16, 2)])
    each = {"part1": 50, "part2": 100, "consolation": 300, "jackpot": 100_000}
    assert won == {(prize, serial): cents for prize, cents in each.items() for serial in TWINS}


def test_a_prize_needs_its_pattern_and_closes_once_won_and_its_winner_plays_on():
    balls = balls_filling((card(1), 12))  # The top row is covered on call 6.
    assert paid(balls, [(5, 1)]) == ({}, None)
    assert paid(balls, [(6, 1), (7, 2)]) == ({("part1", 1): 100}, None)
    won, _ = paid(balls, [(6, 1), (12, 1)])
    assert sorted(prize for prize, _ in won) == ["consolation", "jackpot", "part1", "part2"]


@pytest.mark.parametrize("kind", ["bonus", "contingency"])
def test_an_extra_is_shared_within_its_calls_at_one_hall_or_some_or_all(kind):
    extra = Extra(kind, PATTERNS["full-card"], 1000, 20, "promotions", 0, None)
    for call, share in ((20, 500), (21, None)):
        won, _ = paid(balls_filling((card(1), call)), [(call, 1), (call, 2)], terms=Terms(extras=(extra,)))
        assert (won.get((kind, 1)), won.get((kind, 2))) == (share, share)
    for named, playing in (((2,), [2]), ((1, 3), [1, 3]), (None, [1, 2, 3])):
        terms = Terms(extras=(replace(extra, venue_ids=named),))
        assert [hall for hall in (1, 2, 3) if terms.at_hall(hall).extras] == playing
