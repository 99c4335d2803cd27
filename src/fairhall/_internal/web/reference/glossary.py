"""The meanings of the API's fields, from `fields.toml`."""

import tomllib
from functools import cache
from pathlib import Path

from fairhall._internal.proof.record import Json

_UNITS = {"_cents": "In cents.", "_seconds": "In seconds.", "_minutes": "In minutes."}


@cache
def read() -> Json:
    return tomllib.loads(Path(__file__).with_name("fields.toml").read_text(encoding="utf-8"))


def describe(name: str, schema: Json) -> None:
    """A description that the field has of its own is kept."""
    meanings = read()["anywhere"] | read()["in"].get(name, {})
    for field, found in schema.get("properties", {}).items():
        unit = next((words for ending, words in _UNITS.items() if field.endswith(ending)), None)
        if words := " ".join(filter(None, (meanings.get(field), unit))):
            found.setdefault("description", words)
