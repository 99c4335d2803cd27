"""A game that is given up, and its cards refunded (10a)."""

from datetime import datetime

from fairhall._internal.games.big import halls, links, sales, stored
from fairhall._internal.games.big.stored import RULEBOOK, Stored
from fairhall._internal.rounds import steps
from fairhall._internal.store.database import Store, Tx


async def void(
    tx: Tx, store: Store, game: Stored, actor: str, reason: str, now: datetime, second: str | None = None
) -> None:
    """The pools are untouched, because sales reach them only at settlement."""
    origin = (await halls.get(tx, game.hall_id)).venue.origin(actor, now)
    await sales.refund(tx, game, origin, [card.account_id for card in await stored.cards(tx, game.id)])
    await steps.void(tx, store.keys, game.round, RULEBOOK.encode(game.sold_under), origin, reason, second)
    await tx.execute(
        "UPDATE big_games SET state = 'void', void_reason = $2 WHERE round_id = $1", game.id, reason
    )
    await links.forget(tx, game.id)
    await stored.note(tx, game, "void", now)


async def abandon(tx: Tx, store: Store, actor: str, now: datetime) -> int:
    """Oldest first, since a hall's games end in order."""
    rows = await tx.fetch(
        "SELECT hall_id, round_id FROM big_games WHERE state IN ('selling', 'playing') ORDER BY 2"
    )
    # Every lock before any event, whose stream a mark that is under way may yet need.
    for game in [await stored.lock_out_marks(tx, store, *row) for row in rows]:
        await void(tx, store, game, actor, steps.RESTORED, now)
    return len(rows)
