"""What a claim is still due, once its game has been settled without it."""

from fairhall._internal.games.big.rules import delayed
from fairhall._internal.games.big.rules.claims import Claim
from fairhall._internal.games.big.rules.terms import LAYOUT, Terms
from tests.support.games.big import card

CARDS = {1: card(1), 2: card(4), 3: card(7), 4: card(10)}
LINES = [number for numbers in CARDS.values() for number in numbers[:3]]
BALLS = LINES + [ball for ball in LAYOUT.balls if ball not in LINES]
AT_STAKE = {"part1": 90, "part2": 90, "consolation": 150, "jackpot": 0}


def line(serial, call):
    return Claim(call, serial, frozenset(CARDS[serial][:3]))


def paid(settled, *groups, owners=(1, 2, 3, 4)):
    found = delayed.payments(
        Terms(),
        cards=CARDS,
        owners=dict(zip(CARDS, owners, strict=True)),
        balls=BALLS,
        at_stake=AT_STAKE,
        settled=settled,
        delayed=groups,
    )
    return [[(prize.win.card, prize.cents) for prize in payment] for payment in found]


def test_an_earlier_claim_gets_the_whole_prize_a_tie_its_share_and_a_later_one_nothing():
    assert [paid([line(2, 13)], [line(1, call)]) for call in (12, 13, 14)] == [[[(1, 90)]], [[(1, 45)]], [[]]]


def test_claims_that_are_judged_together_share_or_forestall_each_other():
    assert paid([line(4, 14)], [line(1, 12), line(2, 12), line(3, 13)]) == [[(1, 45), (2, 45)]]


def test_a_later_payment_counts_the_earlier_ones_and_takes_nothing_back():
    groups = [line(2, 13)], [line(3, 13)], [line(2, 13)], [line(3, 12)]
    assert paid([line(4, 14)], *groups) == [[(2, 90)], [(3, 45)], [], [(3, 45)]]


def test_a_player_gets_no_more_of_a_prize_than_if_there_had_been_no_delay():
    assert paid([line(1, 14)], [line(1, 12)]) == [[]]
    assert paid([line(1, 14), line(3, 14)], [line(1, 12)]) == [[(1, 45)]]
    assert paid([line(2, 14)], [line(1, 12), line(2, 12)], owners=(1, 1, 3, 4)) == [[]]
    assert paid([line(2, 14), line(3, 14)], [line(1, 12)], owners=(1, 1, 3, 4)) == [[(1, 45)]]
