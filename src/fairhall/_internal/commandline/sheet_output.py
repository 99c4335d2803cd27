"""Figures as people read them, and a sheet in the terminal, as JSON or as a page."""

import json
from fractions import Fraction
from pathlib import Path

import typer

from fairhall._internal.commandline import extra, options
from fairhall._internal.lab.sheet import Sheet
from fairhall._internal.refusals import Malformed

_WIDTH_OF_A_FILE = 120


def one_in(chance: float | Fraction, places: int = 2) -> str:
    return f"{float(1 / chance):,.{places}f}" if chance else "never"


def percent(fraction: float | Fraction, places: int = 2) -> str:
    return f"{float(fraction):,.{places}%}"


def rate(basis_points: int) -> str:
    return f"{basis_points / 100:g}%"


def check_page(page: Path | None) -> None:
    """Refuse now what would otherwise be refused after a long simulation."""
    if page is not None:
        extra.require("--html")
        if page.is_dir() or not page.parent.is_dir():
            raise Malformed("unwritable", f"Cannot write {page}: name a file in a folder that exists.")


def show(sheet: Sheet, as_json: bool, page: Path | None) -> None:
    if page is not None:
        _write(sheet, page)
    if as_json:
        typer.echo(json.dumps({**sheet.figures, "warnings": sheet.warnings}, allow_nan=False))
    else:
        typer.echo(_text(sheet), nl=False)
    for warning in sheet.warnings:
        options.say(f"Warning: {warning}")


def _write(sheet: Sheet, page: Path) -> None:
    from fairhall._internal.lab.page import html

    try:
        page.write_text(html(sheet), encoding="utf-8", errors="replace")
    except OSError as error:
        raise Malformed("unwritable", f"Cannot write {page}: {error.strerror}.") from None


def _text(sheet: Sheet) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _WIDTH_OF_A_FILE
    console.begin_capture()
    console.print(sheet.title, style="bold")
    console.print(*sheet.basis, sep="\n")
    for section in sheet.sections:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for place, heading in enumerate(section.headings):
            # A figure that does not fit is folded, never cut short.
            table.add_column(heading, justify="right" if place else "left", overflow="fold")
        for row in section.rows:
            table.add_row(*row)
        console.print(f"\n{section.title}", style="bold")
        console.print(section.note, table, sep="\n")
    return console.end_capture()
