"""An odds sheet, apart from how it is shown. This module alone works without the `lab` extra."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Bars:
    """A group of bars for each label, with one bar from each series."""

    axis: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Lines:
    x_axis: str
    y_axis: str
    series: Mapping[str, Mapping[int, float]]
    logarithmic: bool = False


@dataclass(frozen=True)
class Intervals:
    """A low end, a value and a high end for each label, beside a line at 0."""

    axis: str
    spans: Mapping[str, tuple[float, float, float]]


@dataclass(frozen=True)
class Grid:
    """A square of labelled values, row by row. On a page it takes the place of its section's table."""

    cells: Mapping[str, float]


Chart = Bars | Lines | Intervals | Grid


@dataclass(frozen=True)
class Section:
    title: str
    note: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    chart: Chart | None = None


@dataclass(frozen=True)
class Sheet:
    title: str
    basis: Sequence[str]
    """Sentences that give the terms and the method."""
    sections: Sequence[Section]
    figures: Mapping[str, Any]
    """The same, unrounded, for JSON."""
    warnings: Sequence[str] = ()
