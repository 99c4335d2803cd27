"""Each game's transactions and SQL. A game is registered by its line here."""

from fairhall.games.big.game import BIG
from fairhall.games.holdem.game import HOLDEM
from fairhall.games.starship.game import STARSHIP

GAMES = {game.name: game for game in (STARSHIP, BIG, HOLDEM)}
