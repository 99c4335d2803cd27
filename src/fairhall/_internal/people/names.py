"""The one comparison of people's names. `anyascii` folds case, accents and other scripts."""

import re
import unicodedata
from enum import Enum

from fairhall._internal.text import ascii_words


class Match(Enum):
    SAME = "same"
    NEAR = "near"
    """It may be one person. A supervisor decides."""
    DIFFERENT = "different"


def compare(one: str, other: str) -> Match:
    """One changed letter makes another name: Person is not Parson."""
    words, others = ascii_words(one), ascii_words(other)
    if plain(one) == plain(other) or _are_same(words, others):
        return Match.SAME
    words, others = sorted(([*map(_respelt, name)] for name in (words, others)), key=len)
    is_near = _are_same(words, others) or _is_part(words, others) or _differ_in_initials(words, others)
    return Match.NEAR if is_near or _has_lookalikes(one) or _has_lookalikes(other) else Match.DIFFERENT


def plain(text: str) -> str:
    """Without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, text.casefold()))


def _are_same(words: list[str], others: list[str]) -> bool:
    """In any order, however they are hyphenated or spaced, and with or without middle initials."""
    if sorted(words) == sorted(others) or _run_together(words, others):
        return bool(words)
    names, other_names = _names(words), _names(others)
    only_one_has_initials = names == words or other_names == others
    is_enough = min(len(names), len(other_names)) > 1
    return (
        only_one_has_initials
        and is_enough
        and (sorted(names) == sorted(other_names) or _run_together(names, other_names))
    )


def _run_together(words: list[str], others: list[str]) -> bool:
    return any("".join(words[start:] + words[:start]) == "".join(others) for start in range(len(words)))


def _names(words: list[str]) -> list[str]:
    return [word for word in words if len(word) > 1]


def _respelt(word: str) -> str:
    """Passports write ü as ue, and people disagree on doubled letters."""
    return re.sub(r"(.)\1+", r"\1", re.sub("(?<=[aou])e", "", word))


def _is_part(fewer: list[str], more: list[str]) -> bool:
    """A middle name or a second surname is left out, or a name is cut to its initial."""
    unmatched, left = [], list(more)
    for word in fewer:
        if word in left:
            left.remove(word)
        else:
            unmatched.append(word)
    if len(fewer) < 2 or len(_names(unmatched)) == len(_names(fewer)):
        return False
    for word in unmatched:
        if not (partner := next((one for one in left if word[0] == one or word == one[0]), None)):
            return False
        left.remove(partner)
    return True


def _differ_in_initials(words: list[str], others: list[str]) -> bool:
    return len(_names(words)) > 1 and sorted(_names(words)) == sorted(_names(others))


def _has_lookalikes(name: str) -> bool:
    """A Cyrillic or Greek letter among Latin ones can look right to a clerk, and fold to another letter."""
    scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in name if letter.isalpha()}
    return "LATIN" in scripts and bool(scripts & {"CYRILLIC", "GREEK"})
