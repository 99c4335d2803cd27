"""Sentences about what is wrong that also count as something lost or doubled."""

from collections.abc import Iterable
from typing import Self


class _Counted(str):
    times: int

    def __new__(cls, sentence: str, times: int = 1) -> Self:
        finding = super().__new__(cls, sentence)
        finding.times = times
        return finding


class Lost(_Counted):
    """A client was told of it, or was owed it, and it is not there."""


class Doubled(_Counted):
    """It is there more often than clients were told."""


def miscounted(sentence: str, told: int, found: int) -> str:
    return Lost(sentence, told - found) if found < told else Doubled(sentence, found - told)


def tally(wrong: Iterable[str]) -> dict[str, int]:
    counts = {"lost": 0, "doubled": 0}
    for finding in wrong:
        if isinstance(finding, _Counted):
            counts["lost" if isinstance(finding, Lost) else "doubled"] += finding.times
    return counts
