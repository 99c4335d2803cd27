"""How far a sum of prizes may stray by chance. Rare large prizes make the normal curve far too narrow for this."""

from collections.abc import Callable, Sequence
from math import exp, log, sqrt

FALSE_ALARMS = 1e-4
"""Each side of a band is passed by chance no more often than this."""

Bet = tuple[int, Sequence[tuple[float, int]]]
"""How many independent cards there were, and each prize that one can win, after its chance."""

_LOG = -log(FALSE_ALARMS)


def prize_band(bets: Sequence[Bet]) -> tuple[float, float]:
    """Chernoff's bounds on the cents won in all, from the exact distribution of each card."""

    def cumulant(tilt: float) -> float:
        return sum(count * _log_mean_exp(prizes, tilt) for count, prizes in bets)

    low = -_least(lambda tilt: (cumulant(-tilt) + _LOG) / tilt)
    return max(0.0, low), _least(lambda tilt: (cumulant(tilt) + _LOG) / tilt)


def most_by_chance(expected: float, variance: float, largest: float) -> float:
    """Bernstein's bound, for a sum of which only the mean, the variance and the largest part are known."""
    step = largest * _LOG / 3
    return expected + step + sqrt(step**2 + 2 * variance * _LOG)


def _log_mean_exp(prizes: Sequence[tuple[float, int]], tilt: float) -> float:
    outcomes = [(1 - sum(chance for chance, _ in prizes), 0), *prizes]
    terms = [log(chance) + tilt * cents for chance, cents in outcomes if chance > 0]
    return max(terms) + log(sum(exp(term - max(terms)) for term in terms))


def _least(bound: Callable[[float], float]) -> float:
    """Every tilt gives a true bound, so a coarse search is safe."""
    return min(bound(1.25**-step) for step in range(110))
