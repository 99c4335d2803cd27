"""The games of this installation. No other code outside a game's own folder names it.

Each game's package has these modules, which are loaded only when they are needed. So `verify`, `judge` and `odds`
start without the server.

- `game`: its manifest, `GAME`
- `proof`: how its draws derive from a seed, and the replay of its record
- `judge`: one line of `fairhall judge`
- `routes`: its part of the API
- `cli`: its subcommands
- `players`: its simulated player
"""

from importlib import import_module
from pathlib import Path
from typing import Any, Literal

PACKAGES = {name: f"fairhall._internal.games.{name}" for name in ("starship", "big", "holdem")}


def part(game: str, name: Literal["game", "proof", "judge", "routes", "cli", "players"]) -> Any:
    return import_module(f"{PACKAGES[game]}.{name}")


def folder(game: str) -> Path:
    return Path(import_module(PACKAGES[game]).__path__[0])
