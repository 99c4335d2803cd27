"""Tests of whether outcomes are independent, uniform samples without replacement.

An outcome is a row of values from 0. Its places are not independent, so the textbook statistics would be wrong,
and each test here uses the variance that a fair shuffle has.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import comb, perm

import numpy as np
from scipy import special

from fairhall._internal.lab.blocks import Array

CONFIDENCE = 0.99
LAGS = 10


@dataclass(frozen=True)
class Result:
    game: str
    test: str
    p_value: float
    passed: bool


def judge(p_values: Mapping[str, Mapping[str, float]]) -> list[Result]:
    """By game and test."""
    least = threshold(sum(map(len, p_values.values())))
    return [
        Result(game, test, p, p >= least) for game, tests in p_values.items() for test, p in tests.items()
    ]


def threshold(tests: int) -> float:
    """The tests share the chance of a false alarm equally (Bonferroni), which holds however they are related."""
    return (1 - CONFIDENCE) / tests


def p_values(outcomes: Array, values: int) -> dict[str, float]:
    count, places = outcomes.shape
    counts = np.stack([np.bincount(place, minlength=values) for place in outcomes.T])
    in_order = np.sort(outcomes, axis=1)
    centred = 2 * outcomes.astype(np.int16) - (values - 1)
    found = {
        "every value in every position": _positions(counts, count),
        "rarest and commonest": _extremes(counts, count),
        "neighbouring pairs": _pairs(outcomes, values),
        "serial correlation within outcomes": _correlation_within(centred, values),
        "serial correlation between outcomes": _correlation_between(centred, values),
        "repeats in the same position": _matches(outcomes, values),
        "repeats within an outcome": (in_order[:, 1:] != in_order[:, :-1]).all(),
        "repeated outcomes": _repeats(outcomes, perm(values, places)),
    }
    if places < values:
        found["repeated sets"] = _repeats(in_order, comb(values, places))
    return {test: float(p) for test, p in found.items()}


def _positions(counts: Array, count: int) -> float:
    """The counts have covariance n (I - J/m) ⊗ (I - J/m) / (m - 1), for n outcomes of m values."""
    places, values = counts.shape
    excess = counts - count / values
    squares = (excess**2).sum()
    if places < values:
        squares += (excess.sum(axis=0) ** 2).sum() / (values - places)
    return float(special.chdtrc(min(places, values - 1) * (values - 1), squares * (values - 1) / count))


def _extremes(counts: Array, count: int) -> float:
    """One bad count can hide among thousands in a sum of squares."""
    chance = 1 / counts.shape[1]
    tail = min(special.bdtr(counts.min(), count, chance), special.bdtrc(counts.max() - 1, count, chance))
    return float(min(1, 2 * counts.size * tail))


def _pairs(outcomes: Array, values: int) -> float:
    """Relabelling the values changes no chance, so each part of the table of pairs has one variance throughout.
    Every outcome adds the same sum of squares to a part, so any one of them gives that variance."""
    count, places = outcomes.shape
    freedoms = np.array([values * (values - 3) // 2, (values - 1) * (values - 2) // 2])
    of_one = _pair_squares(np.arange(places)[None], values)
    return float(
        special.chdtrc(freedoms.sum(), freedoms @ (_pair_squares(outcomes, values) / of_one) / count)
    )


def _pair_squares(outcomes: Array, values: int) -> Array:
    """Of the symmetric and skew parts of the table, less what the counts of single values explain."""
    pairs = outcomes[:, :-1].astype(np.int16) * values + outcomes[:, 1:]
    table = np.bincount(pairs.ravel(), minlength=values**2).reshape(values, values)
    symmetric, skew = table + table.T, table - table.T
    single = symmetric.sum(axis=1) / (values - 2)
    symmetric = symmetric - single - single[:, None] + single.sum() / (values - 1)
    np.fill_diagonal(symmetric, 0)
    lead = skew.mean(axis=1)
    return np.array([(symmetric**2).sum(), ((skew - lead[:, None] + lead) ** 2).sum()])


def _correlation_within(centred: Array, values: int) -> float:
    """Without replacement, two places have a correlation of -1 / (m - 1)."""
    products = (centred[:, :-1] * centred[:, 1:]).sum(axis=1)
    expected = -(centred.shape[1] - 1) * _variance(values) / (values - 1)
    excess = products - expected
    return _normal(excess.sum(), (excess**2).sum())


def _correlation_between(centred: Array, values: int) -> float:
    count, places = centred.shape
    variance = _variance(values) ** 2 * places * (1 + (places - 1) / (values - 1) ** 2)
    squares = sum(
        float((centred[:-lag] * centred[lag:]).sum()) ** 2 / ((count - lag) * variance)
        for lag in range(1, LAGS + 1)
    )
    return float(special.chdtrc(LAGS, squares))


def _matches(outcomes: Array, values: int) -> float:
    steps, places = len(outcomes) - 1, outcomes.shape[1]
    mean = places / values
    variance = mean + mean * (places - 1) / (values - 1) - mean**2
    return _normal((outcomes[:-1] == outcomes[1:]).sum() - steps * mean, steps * variance)


def _repeats(outcomes: Array, possible: int) -> float:
    repeats = len(outcomes) - len({row.tobytes() for row in outcomes})
    return float(special.pdtrc(repeats - 1, comb(len(outcomes), 2) / possible)) if repeats else 1


def _variance(values: int) -> float:
    """Of a centred value, which is doubled so that it stays whole."""
    return (values**2 - 1) / 3


def _normal(excess: float, variance: float) -> float:
    return float(special.chdtrc(1, excess**2 / variance))
