"""The manifests of the registered games."""

from fairhall._internal import registry
from fairhall._internal.refusals import NotFound, Refusal
from fairhall._internal.rounds.game import Game


class _Catalogue(dict[str, Game]):
    def __missing__(self, name: str) -> Game:
        """Stored rows name their games, and may have been written by a Fairhall that had others."""
        raise unregistered(name)


GAMES: dict[str, Game] = _Catalogue({name: registry.part(name, "game").GAME for name in registry.PACKAGES})


def unregistered(name: str) -> Refusal:
    return Refusal(
        "unregistered-game",
        f"The game {name[:40]!r} is in this installation's data, but is not registered in this Fairhall. "
        "Use a Fairhall that has it.",
    )


def named(name: str) -> Game:
    """For a name that someone typed."""
    if name not in GAMES:
        raise NotFound("unknown-game", f"There is no game {name[:40]!r}. Choose from {', '.join(GAMES)}.")
    return GAMES[name]
