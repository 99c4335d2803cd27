"""Money is a whole number of cents."""

import re
from typing import NewType

from fairhall._internal.refusals import Malformed

Cents = NewType("Cents", int)

_IN_CENTS = re.compile(r"([0-9]{1,9}) ?[¢c]")
_AMBIGUOUS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_IN_DOLLARS = [
    re.compile(rf"({whole})(?:{point}([0-9]{{0,2}})0*)?")
    for whole, point in (
        ("[1-9][0-9]{0,2}(?:,[0-9]{3}){1,2}", r"\."),
        ("[1-9][0-9]{0,2}(?: [0-9]{3}){1,2}", "[.,]"),
        (r"[1-9][0-9]{0,2}(?:\.[0-9]{3}){1,2}", ","),
        ("[0-9]{0,9}", "[.,]"),
    )
]


def dollars(amount: int) -> str:
    """Write an amount of cents as people read it: `-$1,234.50`."""
    whole, cents = divmod(abs(amount), 100)
    return f"{'-' if amount < 0 else ''}${whole:,}.{cents:02}"


def read_dollars(typed: str) -> Cents:
    """An amount as people type it and spreadsheets save it: `20`, `$1,000`, `20,00`, `1 000,50 $` or `25¢`."""
    text = " ".join(typed.split())
    if in_cents := _IN_CENTS.fullmatch(text):
        return Cents(int(in_cents[1]))
    number = (text[1:] if text.startswith("$") else text.removesuffix("$")).strip()
    # Only English puts the sign first, and there a comma marks thousands.
    if _AMBIGUOUS.fullmatch(number) and not (text.startswith("$") and "," in number):
        raise Malformed(
            "ambiguous", f"{text} could be read in two ways. Leave out the thousands mark, or add the cents."
        )
    for form in _IN_DOLLARS:
        if (parts := form.fullmatch(number)) and any(parts.groups()):
            return Cents(int(re.sub(r"\D", "", parts[1]) + (parts[2] or "").ljust(2, "0")))
    raise Malformed("not-money", f"{text[:40]!r} is not an amount of dollars and cents, such as 20 or 20.50.")


def round_cash(amount: int, step: int) -> Cents:
    """The nearest amount that coins worth `step` cents can pay. Halves go to the payee."""
    return Cents((2 * amount + step) // (2 * step) * step)


def portion(amount: int, basis_points: int) -> Cents:
    """A rate's part of an amount, rounded down."""
    return Cents(amount * basis_points // 10_000)


def percent(part: float, whole: float = 1) -> str:
    return f"{100 * part / whole:.2f}%"
