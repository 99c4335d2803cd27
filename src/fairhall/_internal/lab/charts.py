"""Charts as SVG that can stand inside a page."""

import io
from math import isqrt

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from fairhall._internal.lab.sheet import Bars, Chart, Grid, Intervals, Lines

_COLOURS = ["#22305f", "#e0a020", "#2a9d8f", "#c8553d", "#7686c0", "#7b4b94"]
_MARKERS = "osD^vP"  # Lines stay apart on a printer that has no colour.


def svg(chart: Chart, name: str) -> str:
    """`name` keeps the ids in this chart apart from those in the page's others."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rc("svg", fonttype="none", hashsalt=name)
        matplotlib.rc("font", size=9, **{"sans-serif": ["Liberation Sans", "Arial", "DejaVu Sans"]})
        matplotlib.rc("text", parse_math=False, color="#101735")
        matplotlib.rc("axes", axisbelow=True, edgecolor="#8a93b0", prop_cycle=cycler(color=_COLOURS))
        matplotlib.rc("axes.spines", top=False, right=False)
        matplotlib.rc("grid", color="#e3e6f0")
        figure = Figure(figsize=(8, 2.9), layout="constrained")
        axes = figure.subplots()
        match chart:
            case Bars():
                _bars(axes, chart)
            case Lines():
                _lines(axes, chart)
            case Intervals():
                figure.set_figheight(1.9)
                _intervals(axes, chart)
            case Grid():
                figure.set_figheight(6)
                _grid(axes, chart)
        if isinstance(chart, Bars | Lines) and len(chart.series) > 1:
            figure.legend(loc="outside right upper", frameon=False)
        drawn = io.StringIO()
        figure.savefig(drawn, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return "<svg" + drawn.getvalue().partition("<svg")[2].replace('<g id="', f'<g id="{name}-')


def _bars(axes: Axes, chart: Bars) -> None:
    width, places = 0.8 / len(chart.series), np.arange(len(chart.labels))
    for step, (name, values) in enumerate(chart.series.items()):
        bars = axes.bar(places - 0.4 + (step + 0.5) * width, values, width * 0.92, label=name)
        axes.bar_label(bars, fmt="{:,.1f}", fontsize=7.5, padding=2)
    axes.set_xticks(places, chart.labels)
    axes.set(ylabel=chart.axis, xlim=(-0.6, len(places) - 0.4))
    axes.margins(y=0.1)
    axes.grid(axis="y")


def _lines(axes: Axes, chart: Lines) -> None:
    for step, (name, points) in enumerate(chart.series.items()):
        marker = _MARKERS[step % len(_MARKERS)]
        axes.plot(list(points), list(points.values()), label=name, marker=marker, markersize=3.5)
    axes.set(xlabel=chart.x_axis, ylabel=chart.y_axis)
    if chart.logarithmic:
        axes.set(xscale="log", yscale="log")
        axes.minorticks_off()
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:,.10g}")
    axes.grid()


def _intervals(axes: Axes, chart: Intervals) -> None:
    low, value, high = np.array(list(chart.spans.values())).T
    axes.axvline(0, color=_COLOURS[1])
    axes.errorbar(value, list(chart.spans), xerr=np.abs([value - low, high - value]), fmt="o", capsize=4)
    axes.set(xlabel=chart.axis, ylim=(len(value) - 0.5, -0.5))
    axes.grid(axis="x")


def _grid(axes: Axes, chart: Grid) -> None:
    side, most = isqrt(len(chart.cells)), max(chart.cells.values())
    shades = np.sqrt(np.reshape(list(chart.cells.values()), (side, side)) / most)
    # The scale runs past the darkest square, so that the text can be read on it.
    axes.pcolormesh(shades, cmap="Blues", vmax=1.7, edgecolor="white")
    for at, (label, value) in enumerate(chart.cells.items()):
        row, column = divmod(at, side)
        axes.text(column + 0.5, row + 0.44, label, ha="center", weight="bold")
        axes.text(column + 0.5, row + 0.8, f"{value:.2f}", ha="center", size=8)
    axes.invert_yaxis()
    axes.set_axis_off()
