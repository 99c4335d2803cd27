import numpy as np
import pytest

from fairhall._internal.lab import intervals


def of(values):
    return intervals.chance(values.sum(), (values**2).sum(), len(values))


def test_with_many_wins_it_is_the_normal_interval():
    values = np.random.default_rng(1).random(100_000)
    found, margin = of(values), 1.96 * values.std() / len(values) ** 0.5
    assert (found.value - found.low, found.high - found.value) == pytest.approx((margin, margin), rel=0.02)


@pytest.mark.parametrize("draws", [1, 300, 3000, 30_000])
def test_it_covers_a_prize_that_is_rare_and_won_in_clumps(draws):
    generator, sizes, chances = np.random.default_rng(draws), [0, 0.01, 0.9], [0.9978, 0.002, 0.0002]
    found = [of(np.repeat(sizes, counts)) for counts in generator.multinomial(draws, chances, 400)]
    assert np.mean([each.low <= np.dot(sizes, chances) <= each.high for each in found]) >= 0.95


def test_no_wins_give_the_poisson_bound():
    found = of(np.zeros(10_000))
    assert (found.value, found.low, found.high) == (0, 0, pytest.approx(3.689 / 10_000, rel=0.001))


def test_a_ratio_of_few_blocks_is_covered_nineteen_times_in_twenty():
    generator, bottoms = np.random.default_rng(1), np.full(4, 10)
    found = [intervals.ratio(generator.normal(30, 1, 4), bottoms) for _ in range(2000)]
    assert np.mean([each.low <= 3 <= each.high for each in found]) == pytest.approx(0.95, abs=0.015)
