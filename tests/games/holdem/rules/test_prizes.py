from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhall._internal.games.holdem.rules import cards, explain, prizes
from fairhall._internal.games.holdem.rules.prizes import Pools
from fairhall._internal.games.holdem.rules.table import Table
from fairhall._internal.games.holdem.rules.terms import Terms


def pocket(text):
    return cards.pocket(*cards.read(text))


def test_the_deal_goes_twice_round_the_table_with_a_burn_before_each_street():
    assert Table.dealt_from(range(16)) == Table(((0, 4), (1, 5), (2, 6), (3, 7)), (9, 10, 11, 13, 15))


def prizes_won(board, opponent, tickets):
    table = Table((pocket(opponent), pocket("2c 3h")), tuple(cards.read(board)))
    won = prizes.winners(table, [pocket(ticket) for ticket in tickets])
    return {ticket: "".join(prize for prize in won if pocket(ticket) in won[prize]) for ticket in tickets}


@pytest.mark.parametrize(
    ("board", "opponent", "tickets"),
    [
        pytest.param("Kd 9s 6h 4c Jd", "Ks Qh", {"As Ah": "A", "9c 9d": "A", "Kh Qc": ""}, id="a tie loses"),
        pytest.param("Ad As 6h 4c 8d", "Ah Qd", {"Ac Kd": "A", "Ac Qc": "", "Ac 9d": ""}, id="kickers"),
        pytest.param("Ad 9d 6d 4d Jd", "Ks Qh", {"Ac As": "", "5d 7c": "A"}, id="a flush has no kicker"),
    ],
)
def test_prize_a_goes_to_every_hand_above_the_top_opponent(board, opponent, tickets):
    assert prizes_won(board, opponent, tickets) == tickets


@pytest.mark.parametrize(
    ("board", "opponent", "tickets"),
    [
        pytest.param("Kd 9s 6h 4c Jd", "Ks Qh", {"9c 8d": "B", "9d 8c": "B", "6c 8d": ""}, id="tickets tie"),
        pytest.param("Ad Ks Qh Jc Td", "9s 8h", {"4c 5d": "B", "Ac Ah": "B"}, id="the board plays"),
    ],
)
def test_without_an_a_prize_b_goes_to_the_best_tickets(board, opponent, tickets):
    assert prizes_won(board, opponent, tickets) == tickets


@pytest.mark.parametrize(
    ("board", "opponent", "tickets"),
    [
        pytest.param("Kd Ks 6h 6c Jd", "Kc Kh", {"6s 6d": "BC", "Js Jh": ""}, id="1: four of a kind"),
        pytest.param("7h 8h 9h Kd 4c", "Th Jh", {"5h 6h": "BC"}, id="1: a straight flush"),
        pytest.param("Ad As Kh 6c 6d", "6s 6h", {"Ac Kd": "B"}, id="1: not the best full house"),
        pytest.param("Kd Ks 6h 6c Jd", "6s 6d", {"Kc Kh": "A"}, id="1: not a hand that wins"),
        pytest.param("9c 9d 9h 9s 4d", "Ks 5h", {"Ac Qd": "A"}, id="2: not by playing the queen for the ace"),
        pytest.param("5h 6h 7h 8h 9h", "Th Jh", {"4h Ac": "B"}, id="3: not below the board"),
        pytest.param("9c 9d 9h 9s Kd", "As 5h", {"Qs Jd": "B"}, id="3: not the board itself"),
        pytest.param("9c 9d 9h 9s Kd", "As 5h", {"Ks 4d": "B"}, id="4: not a king in place of the board's"),
        pytest.param("9c 9d 9h 9s 4d", "As 5h", {"Ks 5d": "BC"}, id="5: a pocket kicker counts"),
        pytest.param("9c 9d 9h 9s Ad", "Ks 5h", {"As Ah": "B"}, id="5: not where both play the board"),
        pytest.param("9c 9d 9h 9s 4d", "As 5h", {"Ks 5d": "BC", "Kh 6d": "BC", "Qs 5d": ""}, id="the best"),
        pytest.param("9c 9d 9h 9s 4d", "Ks 5h", {"As 5d": "A", "Kh 5d": "C"}, id="a tie, beside an A"),
    ],
)
def test_prize_c_goes_to_the_best_hands_that_meet_all_five_criteria(board, opponent, tickets):
    assert prizes_won(board, opponent, tickets) == tickets


def test_a_prize_is_divided_by_shares_and_a_lone_share_takes_it_whole():
    table = Table((pocket("Ks Qh"),), tuple(cards.read("Kd 9s 6h 4c Jd")))
    aces, nines, loser = pocket("As Ah"), pocket("9c 9d"), pocket("2c 3h")

    def paid(shares):
        awards = prizes.award(table, shares, Pools(6000, 0))
        return [prizes.ticket_prizes(awards, hand, count) for hand, count in shares.items()]

    assert paid({aces: 1, nines: 5, loser: 2}) == [{"A": 1000}, {"A": 5000}, {}]
    assert paid({aces: 1, loser: 5}) == [{"A": 6000}, {}]


@given(st.permutations(range(28, 52)), st.data(), st.integers(0, 999), st.integers(0, 10**7))
def test_every_cent_at_stake_is_paid_or_carried_and_no_hand_takes_both_a_and_c(deck, data, pool, jackpot):
    """Six ranks make Bad Beats common."""
    pairs = st.sampled_from([cards.pocket(*pair) for pair in combinations(deck[16:], 2)])
    shares = data.draw(st.dictionaries(pairs, st.integers(1, 40)))
    settled = prizes.settle(Terms(), Table.dealt_from(deck), shares, Pools(pool, jackpot))
    won = [prizes.ticket_prizes(settled.awards, hand, count) for hand, count in shares.items()]
    out = settled.carried_out
    assert (
        sum(sum(ticket.values()) for ticket in won) + out.pool + out.jackpot
        == pool + jackpot + sum(shares.values()) * 130 + settled.restart_cents
    )
    assert 0 <= out.pool < (sum(shares.values()) or pool + 1)
    assert not any({"A", "C"} <= ticket.keys() for ticket in won)
    assert len({prize for ticket in won for prize in ticket} & {"A", "B"}) == bool(shares)


@pytest.mark.parametrize(
    ("board", "opponent", "ours", "others", "said"),
    [
        (
            "Kd 9s 6h 4c Jd",
            "Ks Qh",
            "As Ah",
            [],
            "You have a pair of aces, and the top opponent has a pair of kings. You beat the table",
        ),
        (
            "Kd 9s 6h 4c Jd",
            "Ks Qh",
            "Kh Ac",
            [],
            "The kicker decides: your ace against their queen. You beat the table",
        ),
        ("Kd 9s 6h 4c Jd", "Ks Qh", "Kh Qc", ["As Ah"], "All five cards tie, and a tie is a loss."),
        ("Kd 9s 6h 4c Jd", "Ks Qh", "7c 8d", [], "yours is the best one sold, so it wins Prize B"),
        (
            "Kd 9s 6h 4c Jd",
            "Ks Qh",
            "6c 8d",
            ["9c 8d"],
            "Prize B went to the best one sold: a pair of nines.",
        ),
        (
            "Ad 9d 6d 4c Js",
            "Kd 5d",
            "Qd 8d",
            [],
            "The next card that differs decides: your queen against their king. The table wins.",
        ),
        ("Kd Ks 6h 6c Jd", "Kc Kh", "6s 6d", [], "this is a Bad Beat and wins the jackpot"),
        ("6d 6s 6h 6c 4d", "Ac 5h", "Qs 5d", ["Ks 5d"], "only the best one is paid"),
        ("6d 6s 6h 6c Ad", "Kc 5h", "As 5d", [], "your pocket cards add nothing to the board"),
    ],
)
def test_a_result_explains_itself(board, opponent, ours, others, said):
    table = Table((pocket(opponent), pocket("2c 3h")), tuple(cards.read(board)))
    awards = prizes.award(table, dict.fromkeys(map(pocket, [ours, *others]), 1), Pools(100, 100))
    assert said in " ".join(explain.explain(table, pocket(ours), awards))
