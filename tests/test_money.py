from hypothesis import given
from hypothesis import strategies as st

from fairhall.money import dollars, round_cash


def test_dollars_are_written_with_their_sign_first():
    assert [dollars(cents) for cents in (0, 5, 123450, -250)] == ["$0.00", "$0.05", "$1,234.50", "-$2.50"]


def test_cash_rounds_to_the_nearest_five_cents():
    assert [round_cash(cents, 5) for cents in range(100, 111)] == [100] * 3 + [105] * 5 + [110] * 3


@given(st.integers(0, 10**9), st.integers(1, 100))
def test_rounding_never_moves_more_than_half_a_step(amount, step):
    cash = round_cash(amount, step)
    assert cash % step == 0
    assert -step < 2 * (cash - amount) <= step
