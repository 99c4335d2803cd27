"""Pydantic's faults as sentences that a screen can put beside the field."""

from collections.abc import Mapping, Sequence
from typing import Any

from fairhall._internal.money import dollars, percent

_SENTENCES = {
    "missing": "Fill this in.",
    "string_too_long": "Use at most {max_length} characters.",
    "string_too_short": "Use at least {min_length} characters.",
    "too_long": "Give at most {max_length}.",
    "too_short": "Give at least {min_length}.",
    "greater_than": "It must be more than {gt}.",
    "greater_than_equal": "The least is {ge}.",
    "less_than": "It must be less than {lt}.",
    "less_than_equal": "The most is {le}.",
    "multiple_of": "It must be a multiple of {multiple_of}.",
    "literal_error": "Choose one of {expected}.",
    "enum": "Choose one of {expected}.",
}
_BY_TYPE = {
    "int": "Enter a whole number.",
    "float": "Enter a number.",
    "time": "Enter a time such as 19:30.",
    "date": "Enter a date such as 2026-06-30.",
    "string": "Check what is typed here.",
}


def describe(faults: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    """By the path of each field, without the part of the request that it is in."""
    found: dict[str, str] = {}
    for fault in faults:
        path = ".".join(str(part)[:40] for part in fault["loc"][1:]).encode(errors="replace").decode()
        found.setdefault(path, _sentence(path, fault))
    return found


def _sentence(path: str, fault: Mapping[str, Any]) -> str:
    kind, limits = fault["type"], fault.get("ctx", {})
    if kind == "value_error":
        return f"{limits['error']}.".encode(errors="replace").decode()
    if kind == "string_too_short" and limits["min_length"] == 1:
        return _SENTENCES["missing"]
    if kind in _SENTENCES:
        return _SENTENCES[kind].format_map(
            {name: _in_its_unit(path, limit) for name, limit in limits.items()}
        )
    return _BY_TYPE.get(kind.partition("_")[0], "This cannot be used.")


def _in_its_unit(path: str, limit: object) -> object:
    if isinstance(limit, int) and path.endswith("_cents"):
        return dollars(limit)
    if isinstance(limit, int) and path.endswith("_rate"):
        return percent(limit, 10_000)
    return f"{limit:,g}" if isinstance(limit, float) else limit
