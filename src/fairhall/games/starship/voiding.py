"""Giving up the games that a restored system left unfinished."""

from datetime import datetime

from fairhall.games.starship import choosing, stored
from fairhall.games.starship.stored import NAME, Stored
from fairhall.ledger import chart
from fairhall.ledger.posting import Transaction, post
from fairhall.store.database import Store, Tx
from fairhall.venues import venues


async def abandon(tx: Tx, store: Store, actor: str, now: datetime) -> int:
    """The whole stake goes back, and prizes that were credited with their balls stay."""
    rows = await tx.fetch(f"{stored.SELECT} WHERE state IN ('choosing', 'playing') ORDER BY round_id")
    for row in rows:
        game = await stored.from_row(tx, store, row)
        if game.round.seal:
            origin = (await venues.get(tx, row["venue_id"])).origin(actor, now)
            await post(tx, Transaction("refund", origin, refund(game), NAME, game.round.id, terms=game.terms))
        await choosing.void(tx, store, game, now)
    return len(rows)


def refund(game: Stored) -> dict[str, int]:
    return {chart.stakes(NAME): -game.stake_cents, chart.player(game.account_id): game.stake_cents}
