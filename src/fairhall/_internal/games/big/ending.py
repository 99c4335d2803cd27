"""Settling a game (7). Prizes wait until now, so a void never takes money back."""

from fairhall._internal.games.big import books, halls, jackpots, links, stored
from fairhall._internal.games.big.stored import RULEBOOK, Stored
from fairhall._internal.proof.games import big as derivation
from fairhall._internal.rounds import postings, steps
from fairhall._internal.rules.big import claims, prizes
from fairhall._internal.rules.big.claims import JACKPOT
from fairhall._internal.rules.big.prizes import HALL_POOLS
from fairhall._internal.store import clock
from fairhall._internal.store.database import Store, Tx


async def settle(tx: Tx, store: Store, game: Stored) -> None:
    hall, held = await halls.get(tx, game.hall_id), await stored.cards(tx, game.id)
    claimed, numbers = await stored.claimed(tx, game.id)
    wins = claims.decide(game.terms, numbers, game.balls, claimed).wins
    jackpot_pool = await tx.fetchval("SELECT cents FROM big_jackpot_pool FOR UPDATE")
    now = await clock.now(tx)  # After the lock, so that the pool's postings are in order of time.
    settled = prizes.settle(
        game.terms, wins, hall.carried | {JACKPOT: jackpot_pool}, len(held) * game.terms.price_cents
    )
    owners, origin = {card.serial: card.account_id for card in held}, hall.venue.origin("system", now)
    await postings.settle(tx, game.round, origin, books.settlement_entries(game.terms, settled, owners))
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
    await links.end_call(tx, [game.id], now)
    await links.forget(tx, game.id)
    await stored.note(tx, game, "finished", now)
