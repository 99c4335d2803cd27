"""Money is a whole number of cents."""

from typing import NewType

Cents = NewType("Cents", int)


def dollars(amount: int) -> str:
    """Write an amount of cents as people read it: `-$1,234.50`."""
    whole, cents = divmod(abs(amount), 100)
    return f"{'-' if amount < 0 else ''}${whole:,}.{cents:02}"


def round_cash(amount: int, step: int) -> Cents:
    """The nearest amount that coins worth `step` cents can pay. Halves go to the payee."""
    return Cents((2 * amount + step) // (2 * step) * step)


def portion(amount: int, basis_points: int) -> Cents:
    """A rate's part of an amount, rounded down."""
    return Cents(amount * basis_points // 10_000)
