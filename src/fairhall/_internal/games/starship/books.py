"""What a game moves between its player and Starship's ledger accounts."""

from collections.abc import Iterable

from fairhall._internal.games.starship.rules.game import Win
from fairhall._internal.games.starship.stored import NAME, Stored
from fairhall._internal.ledger import chart
from fairhall._internal.rounds import postings

STAKES = chart.stakes(NAME)
PRIZES = chart.prizes(NAME)


def stake(game: Stored) -> dict[str, int]:
    return {chart.player(game.account_id): -game.stake_cents, STAKES: game.stake_cents}


def refund(game: Stored) -> dict[str, int]:
    return {account: -cents for account, cents in stake(game).items()}


def prizes(game: Stored, wins: Iterable[Win]) -> postings.Moves:
    player = chart.player(game.account_id)
    return {game.serials[win.card]: {PRIZES: -win.prize_cents, player: win.prize_cents} for win in wins}
