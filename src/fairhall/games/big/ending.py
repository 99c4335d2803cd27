"""How a game ends: settled (7), or void and refunded (10a). Prizes wait until now, so a void never takes money back."""

from datetime import datetime

from fairhall.games.big import books, halls, jackpots, sales, stored
from fairhall.games.big.stored import NAME, RULEBOOK, Stored
from fairhall.ledger.posting import Transaction, post
from fairhall.proof.games import big as derivation
from fairhall.rounds import steps
from fairhall.rules.big import claims, prizes
from fairhall.rules.big.claims import JACKPOT
from fairhall.rules.big.prizes import HALL_POOLS
from fairhall.store import trail
from fairhall.store.database import Store, Tx


async def settle(tx: Tx, store: Store, game: Stored, now: datetime) -> None:
    hall, held = await halls.get(tx, game.hall_id), await stored.cards(tx, game.id)
    claimed, numbers = await stored.claimed(tx, game.id)
    wins = claims.decide(game.terms, numbers, game.balls, claimed).wins
    jackpot_pool = await tx.fetchval("SELECT cents FROM big_jackpot_pool FOR UPDATE")
    settled = prizes.settle(
        game.terms, wins, hall.carried | {JACKPOT: jackpot_pool}, len(held) * game.terms.price_cents
    )
    owners, origin = {card.serial: card.account_id for card in held}, hall.venue.origin("system", now)
    await post(
        tx,
        *(
            Transaction(
                what if isinstance(what, str) else "prize",
                origin,
                entries,
                NAME,
                game.id,
                books.once(game.id, what),
                str(game.round.rule_version),
            )
            for what, entries in books.settlement_entries(game.terms, settled, owners).items()
            if any(entries.values())
        ),
    )
    for prize in settled.prizes:
        if books.is_claim(game.terms, prize):
            await jackpots.create(tx, hall.venue, game.id, prize, owners[prize.win.card], now)
    left = settled.carried_out
    await tx.execute("UPDATE big_jackpot_pool SET cents = $1", left[JACKPOT])
    await tx.execute(
        "UPDATE big_halls SET carried = $2 WHERE venue_id = $1",
        game.hall_id,
        {p: left[p] for p in HALL_POOLS},
    )
    result = derivation.result(game.balls, claimed, settled)
    await steps.reveal(tx, store.keys, game.round, RULEBOOK.encode(game.sold_under), result, now)
    await tx.execute("UPDATE big_games SET state = 'finished' WHERE round_id = $1", game.id)
    await stored.note(tx, game, "finished", now)


async def void(
    tx: Tx, store: Store, game: Stored, actor: str, reason: str, now: datetime, second: str | None = None
) -> None:
    """The pools are untouched, because sales reach them only at settlement."""
    origin = (await halls.get(tx, game.hall_id)).venue.origin(actor, now)
    await sales.refund(tx, game, origin, [card.account_id for card in await stored.cards(tx, game.id)])
    await steps.reveal(tx, store.keys, game.round, RULEBOOK.encode(game.sold_under), None, now)
    await tx.execute(
        "UPDATE big_games SET state = 'void', void_reason = $2 WHERE round_id = $1", game.id, reason
    )
    await trail.record(tx, "game-voided", actor, game.hall_id, round_id=game.id, reason=reason, second=second)
    await stored.note(tx, game, "void", now)


async def abandon(tx: Tx, store: Store, actor: str, now: datetime) -> int:
    """Oldest first, since a hall's games end in order."""
    rows = await tx.fetch(
        "SELECT hall_id, round_id FROM big_games WHERE state IN ('selling', 'playing') ORDER BY 2"
    )
    # Every lock before any event, whose stream a mark that is under way may yet need.
    for game in [await stored.lock_out_marks(tx, store, *row) for row in rows]:
        await void(tx, store, game, actor, "The system was restored.", now)
    return len(rows)
