"""An odds sheet as one HTML file, which loads nothing else."""

from importlib import metadata

import jinja2

from fairhall._internal.lab import charts
from fairhall._internal.lab.sheet import Grid, Sheet


def html(sheet: Sheet) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("fairhall._internal.lab", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.tests["grid"] = lambda chart: isinstance(chart, Grid)
    return templates.get_template("page.html").render(
        sheet=sheet, svg=charts.svg, version=metadata.version("fairhall")
    )
