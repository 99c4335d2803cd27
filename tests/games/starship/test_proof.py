from hypothesis import given
from hypothesis import strategies as st

from fairhall._internal.games.starship.proof import deal_card, draw_balls
from fairhall._internal.games.starship.rules.patterns import LAYOUT

SEED = bytes(range(64))


def test_the_derivation_is_frozen():
    """Every published record depends on it. docs/reference/records.md gives the same example."""
    assert (
        " ".join(map(str, deal_card(SEED, 1)))
        == "1 28 45 57 74 15 20 36 50 67 9 23 0 48 65 8 27 39 46 71 12 22 32 49 66"
    )
    assert draw_balls(SEED, bytes(32), bytes(32))[:10] == [23, 14, 70, 59, 18, 68, 50, 13, 47, 49]


@given(st.binary(min_size=64, max_size=64), st.integers(1, 2**31))
def test_every_card_dealt_is_a_possible_card_of_its_own(seed, serial):
    LAYOUT.check_card(deal_card(seed, serial), "The card")
    assert deal_card(seed, serial) != deal_card(seed, serial + 1)


def test_the_balls_depend_on_the_seed_the_root_and_the_entropy():
    zero, one = bytes(32), bytes(31) + b"\1"
    draws = [
        draw_balls(*inputs)
        for inputs in [(SEED, zero, zero), (SEED[::-1], zero, zero), (SEED, one, zero), (SEED, zero, one)]
    ]
    assert len(set(map(tuple, draws))) == 4
    assert all(sorted(balls) == list(range(1, 76)) for balls in draws)
