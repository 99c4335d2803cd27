"""Each game's transactions and SQL. A game is registered by its line here."""

from fairhall._internal.games.big.game import BIG
from fairhall._internal.games.holdem.game import HOLDEM
from fairhall._internal.games.starship.game import STARSHIP
from fairhall._internal.refusals import NotFound
from fairhall._internal.rounds.game import Game

GAMES = {game.name: game for game in (STARSHIP, BIG, HOLDEM)}


def named(name: str) -> Game:
    if name not in GAMES:
        raise NotFound("unknown-game", f"There is no game {name[:40]!r}. Choose from {', '.join(GAMES)}.")
    return GAMES[name]
