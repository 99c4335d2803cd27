from scipy import stats

from fairhall._internal.rules.bands import FALSE_ALARMS, most_by_chance, prize_band


def test_the_bands_hold_against_the_exact_binomial_and_are_not_idly_wide():
    for cards, chance in ((20, 0.001), (500, 0.05), (100_000, 0.0001), (10_000_000, 0.2)):
        wins = stats.binom(cards, chance)
        low, high = (edge / 300 for edge in prize_band([(cards, [(chance, 300)])]))
        for most in (high, most_by_chance(wins.mean(), wins.var(), 1)):
            assert wins.sf(most) <= FALSE_ALARMS
            assert most <= wins.mean() + 5 * wins.std() + 7
        assert wins.cdf(low - 1e-9) <= FALSE_ALARMS
        assert low >= wins.mean() - 5 * wins.std()
