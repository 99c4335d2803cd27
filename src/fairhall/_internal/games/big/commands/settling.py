"""Settling a game (7). Prizes wait until now, so a void never takes money back."""

from fairhall._internal.games.big import books, pools, stored
from fairhall._internal.games.big import proof as derivation
from fairhall._internal.games.big.jackpots import owing
from fairhall._internal.games.big.rules import prizes
from fairhall._internal.games.big.rules.claims import JACKPOT, Decision
from fairhall._internal.games.big.rules.prizes import HALL_POOLS
from fairhall._internal.games.big.stored import Stored
from fairhall._internal.hall.halls import Hall
from fairhall._internal.ledger import posting
from fairhall._internal.rounds import postings, steps
from fairhall._internal.store import events, locks
from fairhall._internal.store.locks import LockKind
from fairhall._internal.store.pipeline import Loader, Plan, Step
from fairhall._internal.store.sql import Query, Write

_JACKPOT_POOL = Query[int]("SELECT cents FROM big_jackpot_pool")
_SET_JACKPOT_POOL = Write[int]("UPDATE big_jackpot_pool SET cents = $1")


async def settle(tx: Loader, hall: Hall, game: Stored, decision: Decision) -> Step[None] | None:
    """The game is locked. None if a winner's account is not free and the last window is still open."""
    owners = {card.serial: card.account_id for card in await stored.cards(tx, game.id)}
    needed = [posting.venue_lock(game.hall_id), *(locks.account(owners[win.card]) for win in decision.wins)]
    await (tx.lock_late if game.over_at else tx.lock_if_free)(needed)
    if not all(map(tx.holds, needed)):
        return None
    carried, (claimed, _) = await pools.carried(tx, game.hall_id), await stored.claimed(tx, game)
    previous = await steps.previous_header(tx, game.round.place)
    jackpot_ids = await tx.new_ids("big_jackpots", sum(win.prize == JACKPOT for win in decision.wins))
    await tx.lock([locks.exclusive(LockKind.POOL, books.JACKPOT_POOL)])
    pools_in = dict.fromkeys(HALL_POOLS, 0) | carried | {JACKPOT: await tx.one(_JACKPOT_POOL())}

    def decide(plan: Plan) -> None:
        settled = prizes.settle(game.terms, decision.wins, pools_in, len(owners) * game.price_cents)
        origin, left = hall.venue.origin("system", plan.now), settled.carried_out
        postings.settle(
            plan, game.round, origin, books.settlement_entries(game.terms, settled, owners), game.terms_name
        )
        for prize in settled.prizes:
            if books.is_claim(game.terms, prize):
                owner = owners[prize.win.card]
                owing.create(
                    plan, hall.venue, prize, jackpot_id=jackpot_ids.pop(0), round_id=game.id, account_id=owner
                )
        plan.write(_SET_JACKPOT_POOL(left[JACKPOT]))
        pools.carry(plan, game.hall_id, {pool: left[pool] for pool in HALL_POOLS})
        steps.reveal(
            plan, game.round, game.settings, derivation.result(game.balls, claimed, settled), previous
        )
        for account_id in sorted({owners[prize.win.card] for prize in settled.prizes}):
            events.account_changed(plan, account_id)

    return decide
