"""95% intervals. Tickets in one draw win together, so only whole draws or blocks count as independent."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from fairhall._internal.lab.blocks import Array

_TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def chance(total: float, squares: float, draws: int, most: float = 1) -> Estimate:
    """The mean over draws of a fraction from 0 to `most`, from its sum and its sum of squares.

    It is a gamma interval that allows for one more draw, of nothing at the low end and of `most` at the high
    end. With many wins that is the usual normal interval, and with few or none it stays wide.
    """
    low = _quantile(total, squares, draws, _TAIL)
    high = _quantile(total + most, squares + most**2, draws, 1 - _TAIL)
    return Estimate(float(total / draws), low / draws, min(most, high / draws))


def ratio(tops: Array, bottoms: Array) -> Estimate:
    """The ratio of two totals, from their parts in two or more independent blocks."""
    value, blocks = tops.sum() / bottoms.sum(), len(tops)
    error = np.std(tops - value * bottoms, ddof=1) * blocks**0.5 / bottoms.sum()
    margin = special.stdtrit(blocks - 1, 1 - _TAIL) * error
    return Estimate(float(value), float(max(0, value - margin)), float(value + margin))


def _quantile(total: float, squares: float, draws: int, level: float) -> float:
    variance = squares - total**2 / (draws + 1)
    if variance <= 0:
        return float(total)
    return float(special.gammaincinv(total**2 / variance, level) * variance / total)
