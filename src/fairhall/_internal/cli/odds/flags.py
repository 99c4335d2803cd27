"""Flags for a game's terms, read as people type them."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import typer

from fairhall._internal.cli.odds import showing
from fairhall._internal.money import read_dollars
from fairhall._internal.refusals import Malformed
from fairhall._internal.rules.big import terms
from fairhall._internal.rules.bingo import Pattern


def _read_rate(typed: str) -> int:
    """A percentage, as basis points."""
    number = typed.replace(",", ".").removesuffix("%").strip()
    if not re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,2})?", number) or Decimal(number) > 100:
        raise Malformed("rate", f"A rate is a percentage from 0 to 100, such as 12.5, not {typed[:20]!r}.")
    if 0 < Decimal(number) < 1 and "%" not in typed:
        raise Malformed("ambiguous", f"Write {number}% or {Decimal(number) * 100:.0f}%, whichever is meant.")
    return int(Decimal(number) * 100)


def read_level(typed: str) -> terms.Level:
    if not (parts := re.fullmatch(r"\s*([0-9]{1,3})\s*[=:](.+)", typed)):
        raise Malformed(
            "level", f"A level is its calls and its prize, such as 12=100000, not {typed[:20]!r}."
        )
    return terms.Level(int(parts[1]), read_dollars(parts[2]))


def read_by(reader: Callable[[str], object], metavar: str, meaning: str, default: str) -> Any:
    def read(typed: str) -> object:
        try:
            return reader(typed)
        except Malformed as refusal:
            raise typer.BadParameter(refusal.sentence) from None

    return typer.Option(parser=read, metavar=metavar, help=meaning, show_default=default)


def rate(pool: str, default: int) -> Any:
    return read_by(_read_rate, "PERCENT", f"{pool}'s part of sales.", showing.rate(default))


def pattern(prize: str, default: Pattern) -> Any:
    [name] = [name for name, pattern in terms.PATTERNS.items() if pattern == default]
    return read_by(terms.pattern, "PATTERN", f"{prize}: {', '.join(terms.PATTERNS)}.", name)
