from hypothesis import given
from hypothesis import strategies as st

from fairhall._internal.games.big.proof import deal_card, draw_balls
from fairhall._internal.games.big.rules.terms import LAYOUT

SEED = bytes(range(64))


def test_the_derivation_is_frozen():
    """Every published record depends on it. docs/reference/records.md gives the same example."""
    assert deal_card(SEED, 1) == (7, 23, 48, 11, 16, 53, 4, 22, 51)
    assert draw_balls(SEED, bytes(32), bytes(32))[:8] == [52, 7, 17, 60, 51, 49, 14, 26]


@given(st.binary(min_size=64, max_size=64), st.integers(1, 2**31))
def test_cards_and_balls_come_from_1_to_30_and_46_to_60(seed, serial):
    LAYOUT.check_card(deal_card(seed, serial), "The card")
    assert sorted(draw_balls(seed, bytes(32), bytes(32))) == [*range(1, 31), *range(46, 61)]
