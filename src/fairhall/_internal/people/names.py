"""The one comparison of people's names. `anyascii` folds case, accents and other scripts."""

import re
import unicodedata
from enum import Enum
from typing import NamedTuple

from rapidfuzz.distance import OSA

from fairhall._internal.text import ascii_words

MOST_SLIPS = 2
"""Near names differ by this many letters at most, each one added, dropped, changed or swapped with the next."""

_LOOKALIKES = str.maketrans(
    "\u0410\u0412\u0415\u041a\u041c\u041d\u041e\u0420\u0421\u0422\u0423\u0425\u0405\u0406\u0408"
    "\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0455\u0456\u0458"
    "\u0391\u0392\u0395\u0396\u0397\u0399\u039a\u039c\u039d\u039f\u03a1\u03a4\u03a5\u03a7\u03bd\u03bf\u03c1\u03c5",
    "ABEKMHOPCTYXSIJaeopcyxsijABEZHIKMNOPTYXvopu",
)
"""Cyrillic capitals, Cyrillic small letters and Greek letters, to the Latin ones that they look like."""


class Match(Enum):
    SAME = "same"
    NEAR = "near"
    """It may be one person. A supervisor decides."""
    DIFFERENT = "different"


def compare(one: str, other: str) -> Match:
    if plain(one) == plain(other):
        return Match.SAME
    first, second = words(one), words(other)
    if _are_same(first, second):
        return Match.NEAR if _has_lookalikes(one) or _has_lookalikes(other) else Match.SAME
    if _are_numbered_apart(first, second):
        return Match.DIFFERENT
    return Match.NEAR if _is_within(first, second) or _is_within(second, first) else Match.DIFFERENT


def plain(text: str) -> str:
    """Without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, text.casefold()))


def words(name: str) -> list[str]:
    """In ASCII. A Cyrillic or Greek letter in a Latin word is read as it looks, which is how a clerk reads it."""
    return ascii_words(
        " ".join(word.translate(_LOOKALIKES) if _is_mixed(word) else word for word in name.split())
    )


class Outline(NamedTuple):
    """What a search may rely on, if two names are not different.

    Either each has all but `MOST_SLIPS` of the other's letters. Or they share a word, and one has all but so many of
    the other's letters or starts with an initial. No e is counted, since a passport adds one for each umlaut.
    """

    letters: str
    words: list[str]
    starts_with_initial: bool


def outline(name: str) -> Outline:
    found = words(name)
    return Outline(
        letters="".join(found).replace("e", ""),
        words=[word.replace("e", "") for word in _names(found)],
        starts_with_initial=_starts_with_initial(found),
    )


def _are_same(first: list[str], second: list[str]) -> bool:
    """In any order, however they are hyphenated or spaced, and with or without middle initials."""
    if sorted(first) == sorted(second) or _run_together(first, second):
        return bool(first)
    names, other_names = _names(first), _names(second)
    only_one_has_initials = names == first or other_names == second
    is_enough = min(len(names), len(other_names)) > 1
    return (
        only_one_has_initials
        and is_enough
        and (sorted(names) == sorted(other_names) or _run_together(names, other_names))
    )


def _run_together(first: list[str], second: list[str]) -> bool:
    return "".join(second) in _rotations(first) or "".join(first) in _rotations(second)


def _rotations(name: list[str]) -> list[str]:
    """The name without its spaces, starting from each of its words."""
    return ["".join(name[start:] + name[:start]) for start in range(len(name))]


def _names(name: list[str]) -> list[str]:
    return [word for word in name if len(word) > 1]


def _starts_with_initial(name: list[str]) -> bool:
    return bool(name) and len(name[0]) == 1


def _are_numbered_apart(first: list[str], second: list[str]) -> bool:
    """A figure is no slip for another figure: the 2nd of a name is not the 3rd."""
    figures, other_figures = (sorted(re.findall("[0-9]+", " ".join(name))) for name in (first, second))
    return bool(figures and other_figures) and figures != other_figures


def _is_within(part: list[str], whole: list[str]) -> bool:
    """But for a few slips, `whole` is `part`, perhaps with a middle name, a second surname or an initial in full."""
    joined = "".join(whole)
    if any(OSA.distance(one, joined, score_cutoff=MOST_SLIPS) <= MOST_SLIPS for one in _rotations(part)):
        return True
    if len(part) < 2 or {*map(_without_umlauts, _names(part))}.isdisjoint(
        map(_without_umlauts, _names(whole))
    ):
        return False
    initial = whole[0] if _starts_with_initial(whole) else ""
    slips, left = 0, sorted(whole)
    for word in sorted(part, key=lambda word: (word not in whole, -len(word), word)):
        costs = [_slips_between(word, other, initial) for other in left]
        if len(word) == 1 and 0 not in costs:
            slips += 1
        elif costs:
            slips += min(costs)
            del left[costs.index(min(costs))]
        else:
            return False
    return slips <= MOST_SLIPS


def _slips_between(word: str, other: str, initial: str) -> int:
    """`other` may stand for `word` only if it is the given `initial`."""
    if word == other[0] or other == initial == word[0]:
        return 0
    return min(OSA.distance(word, other), OSA.distance(_without_umlauts(word), _without_umlauts(other)))


def _without_umlauts(word: str) -> str:
    """Passports write ü as ue."""
    return word.replace("ae", "a").replace("oe", "o").replace("ue", "u")


def _has_lookalikes(name: str) -> bool:
    return any(map(_is_mixed, name.split()))


def _is_mixed(word: str) -> bool:
    if word.isascii():
        return False
    scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in word if letter.isalpha()}
    return "LATIN" in scripts and bool(scripts & {"CYRILLIC", "GREEK"})
