"""The registered games that are played in a hall."""

from functools import cache

from fairhall._internal import registry
from fairhall._internal.hall.game import AnyHallGame
from fairhall._internal.hall.round import HallRound


@cache
def hall_games() -> dict[str, AnyHallGame]:
    """They are looked up on first use, because each game imports the hall layer in order to define its own."""
    manifests = {name: registry.part(name, "game") for name in registry.PACKAGES}
    return {name: one.HALL_GAME for name, one in manifests.items() if hasattr(one, "HALL_GAME")}


def game_of(played: HallRound) -> AnyHallGame:
    return hall_games()[played.game_name]
