from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhall.rules.holdem import cards, explain, prizes
from fairhall.rules.holdem.prizes import Pools
from fairhall.rules.holdem.table import Table
from fairhall.rules.holdem.terms import Terms


def pocket(text):
    return cards.pocket(*cards.read(text))


def test_the_deal_goes_twice_round_the_table_with_a_burn_before_each_street():
    assert Table.dealt_from(range(16)) == Table(((0, 4), (1, 5), (2, 6), (3, 7)), (9, 10, 11, 13, 15))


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
