"""The manifests of the registered games."""

from fairhall._internal import registry
from fairhall._internal.refusals import NotFound
from fairhall._internal.rounds.game import Game

GAMES: dict[str, Game] = {name: registry.part(name, "game").GAME for name in registry.PACKAGES}


def named(name: str) -> Game:
    if name not in GAMES:
        raise NotFound("unknown-game", f"There is no game {name[:40]!r}. Choose from {', '.join(GAMES)}.")
    return GAMES[name]
