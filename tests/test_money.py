import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhall._internal.money import dollars, read_dollars, round_cash
from fairhall._internal.refusals import Malformed


def test_dollars_are_written_with_their_sign_first():
    assert [dollars(cents) for cents in (0, 5, 123450, -250)] == ["$0.00", "$0.05", "$1,234.50", "-$2.50"]


def test_an_amount_is_read_as_people_type_it():
    typed = [
        "20",
        "$20.00",
        "20,00",
        " 20 $",
        "20.0000",
        ".5",
        "0.250",
        "25¢",
        "$1,000",
        "1 000,50 $",
        "1.000,5",
    ]
    assert [read_dollars(text) for text in typed] == [2000] * 5 + [50, 25, 25, 100_000, 100_050, 100_050]


@pytest.mark.parametrize(
    "typed", ["", "$", ".", "-5", "1,000", "$1.000", "0.255", "1,00,000", "1e3", "$5$", "9" * 10]
)
def test_a_doubtful_amount_is_refused(typed):
    with pytest.raises(Malformed):
        read_dollars(typed)


@given(st.integers(0, 10**11 - 1))
def test_what_is_written_reads_back(cents):
    assert read_dollars(dollars(cents)) == cents


def test_cash_rounds_to_the_nearest_five_cents():
    assert [round_cash(cents, 5) for cents in range(100, 111)] == [100] * 3 + [105] * 5 + [110] * 3


@given(st.integers(0, 10**9), st.integers(1, 100))
def test_rounding_never_moves_more_than_half_a_step(amount, step):
    cash = round_cash(amount, step)
    assert cash % step == 0
    assert -step < 2 * (cash - amount) <= step
