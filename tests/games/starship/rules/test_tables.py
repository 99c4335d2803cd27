from dataclasses import replace
from fractions import Fraction

import pytest

from fairhall._internal.games.starship.rules import odds, tables
from fairhall._internal.games.starship.rules.tables import PUBLISHED, Rules, Tier
from fairhall._internal.refusals import Malformed

LINE = PUBLISHED.table("one-line", 25)


def test_the_variance_of_a_single_prize_is_that_of_a_weighted_coin():
    # Four lines pass through the free centre, and 1,215,450 sets of four balls can come first.
    chance = Fraction(4, 1_215_450)
    assert odds.variance(replace(LINE, tiers=(Tier(4, 250),))) == 10**2 * chance * (1 - chance)


@pytest.mark.parametrize(
    ("proposed", "code"),
    [
        ([replace(LINE, tiers=LINE.tiers[::-1])], "tier-order"),
        ([replace(LINE, tiers=(Tier(0, 100),))], "tier-calls"),
        ([replace(LINE, tiers=(Tier(9, -100),))], "tier-prize"),
        ([replace(LINE, tiers=())], "no-tiers"),
        ([replace(LINE, name="parallel")], "unknown-pattern"),
        ([LINE, replace(LINE, tiers=LINE.tiers[:1])], "repeated-table"),
    ],
)
def test_a_table_that_cannot_be_played_is_refused(proposed, code):
    tables.check(PUBLISHED)
    with pytest.raises(Malformed) as refused:
        tables.check(Rules(tuple(proposed)))
    assert refused.value.code == code
