"""A game that is given up: before Start, or because a restored system left it unfinished."""

from dataclasses import replace
from datetime import datetime

from fairhall._internal.games.starship import books, stored
from fairhall._internal.games.starship.stored import NAME, Stored
from fairhall._internal.ledger.posting import Transaction, post
from fairhall._internal.proof.games import starship as derivation
from fairhall._internal.rounds import steps
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.venues import venues


async def withdraw(tx: Tx, store: Store, game: Stored, at: datetime) -> None:
    """Nothing was staked, and the seed is revealed all the same."""
    await steps.reveal(tx, store.keys, game.round, derivation.settings(game.table), None, at)
    await stored.save_progress(tx, replace(game, state="void"))


async def abandon(tx: Tx, store: Store, actor: str, now: datetime) -> int:
    """The whole stake goes back, and prizes that were credited with their balls stay."""
    rows = await tx.fetch(f"{stored.SELECT} WHERE state IN ('choosing', 'playing') ORDER BY round_id")
    for row in rows:
        game = await stored.from_row(tx, store, row)
        if game.state == "choosing":
            await withdraw(tx, store, game, now)
            continue
        origin = (await venues.get(tx, row["venue_id"])).origin(actor, now)
        await post(
            tx, Transaction("refund", origin, books.refund(game), NAME, game.round.id, terms=game.terms)
        )
        await steps.void(tx, store.keys, game.round, derivation.settings(game.table), origin, steps.RESTORED)
        await stored.save_progress(tx, replace(game, state="void", flashing=()))
    return len(rows)
