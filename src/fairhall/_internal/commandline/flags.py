"""Flags for a game's terms, read as people type them."""

import re
import secrets
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast

import typer

from fairhall._internal.commandline import sheet_output
from fairhall._internal.refusals import Malformed


def _read_rate(typed: str) -> int:
    """A percentage, as basis points."""
    number = typed.replace(",", ".").removesuffix("%").strip()
    if not re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,2})?", number) or Decimal(number) > 100:
        raise Malformed("rate", f"A rate is a percentage from 0 to 100, such as 12.5, not {typed[:20]!r}.")
    if 0 < Decimal(number) < 1 and "%" not in typed:
        raise Malformed("ambiguous", f"Write {number}% or {Decimal(number) * 100:.0f}%, whichever is meant.")
    return int(Decimal(number) * 100)


def read_by(reader: Callable[[str], object], metavar: str, meaning: str, default: str) -> Any:
    def read(typed: str) -> object:
        try:
            return reader(typed)
        except Malformed as refusal:
            raise typer.BadParameter(refusal.sentence) from None

    return typer.Option(parser=read, metavar=metavar, help=meaning, show_default=default)


def rate(pool: str, default: int) -> Any:
    return read_by(_read_rate, "PERCENT", f"{pool}'s part of sales.", sheet_output.rate(default))


T = TypeVar("T")
Html = Annotated[
    Path | None, typer.Option(help="Also write the sheet, with charts, to this file.", show_default=False)
]
Seed = Annotated[
    int | None,
    typer.Option(min=0, metavar="N", help="The same seed gives the same figures.", show_default="random"),
]


def with_given(terms: T, **given: Any) -> T:
    changed: T = replace(
        cast(Any, terms), **{name: value for name, value in given.items() if value is not None}
    )
    return changed


def seed_or_random(given: int | None) -> int:
    return secrets.randbelow(10**9) if given is None else given
