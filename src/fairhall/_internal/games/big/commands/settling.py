"""Settling a game (7). Prizes wait until now, so a void never takes money back."""

from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from fairhall._internal.games.big import books, halls, stored, terminal_presence
from fairhall._internal.games.big import proof as derivation
from fairhall._internal.games.big.commands import jackpots
from fairhall._internal.games.big.rules import prizes
from fairhall._internal.games.big.rules.claims import JACKPOT, Decision
from fairhall._internal.games.big.rules.prizes import HALL_POOLS
from fairhall._internal.games.big.stored import Stored
from fairhall._internal.ledger import posting
from fairhall._internal.rounds import postings, steps
from fairhall._internal.store import events, locks
from fairhall._internal.store.locks import LockKind
from fairhall._internal.store.pipeline import Loader, Plan, Step
from fairhall._internal.store.sql import Query, Write

_JACKPOT_POOL = Query[int]("SELECT cents FROM big_jackpot_pool")
_SET_JACKPOT_POOL = Write[int]("UPDATE big_jackpot_pool SET cents = $1")
_SET_CARRIED = Write[int, Any]("UPDATE big_halls SET carried = $2 WHERE venue_id = $1")
_CLOSE_WINDOW = Write[int](
    "UPDATE big_games SET over_at = coalesce(over_at, clock_timestamp()) WHERE round_id = $1"
)
_FINISH = Write[int, list[int]]("UPDATE big_games SET state = 'finished', balls = $2 WHERE round_id = $1")


async def settle(tx: Loader, game: Stored, decision: Decision) -> Step[datetime]:
    """The game is locked. If a winner's account is not free, the window closes first, so the wait admits no claim."""
    # A claim that the server delayed may have ended the game before its latest ball.
    game = replace(game, balls=game.balls[: decision.ended_on])
    owners = {card.serial: card.account_id for card in await stored.cards(tx, game.id)}
    needed = [posting.venue_lock(game.hall_id), *(locks.account(owners[win.card]) for win in decision.wins)]
    await (tx.lock_late if game.over_at else tx.lock_if_free)(needed)
    if not all(map(tx.holds, needed)):
        return partial(_close_window, game)
    hall, (claimed, _) = await halls.get(tx, game.hall_id), await stored.claimed(tx, game)
    previous = await steps.previous_header(tx, game.round.place)
    jackpot_ids = await tx.new_ids("big_jackpots", sum(win.prize == JACKPOT for win in decision.wins))
    await tx.lock([locks.exclusive(LockKind.POOL, books.JACKPOT_POOL)])
    pools = hall.carried | {JACKPOT: await tx.one(_JACKPOT_POOL())}

    def decide(plan: Plan) -> datetime:
        settled = prizes.settle(game.terms, decision.wins, pools, len(owners) * game.terms.price_cents)
        origin, left = hall.venue.origin("system", plan.now), settled.carried_out
        postings.settle(
            plan, game.round, origin, books.settlement_entries(game.terms, settled, owners), game.terms_name
        )
        for prize in settled.prizes:
            if books.is_claim(game.terms, prize):
                jackpots.create(plan, jackpot_ids.pop(0), hall.venue, game.id, prize, owners[prize.win.card])
        plan.write(_SET_JACKPOT_POOL(left[JACKPOT]))
        plan.write(_SET_CARRIED(game.hall_id, {pool: left[pool] for pool in HALL_POOLS}))
        result = derivation.result(game.balls, claimed, settled)
        steps.reveal(plan, game.round, derivation.settings(game.sold_under), result, previous)
        plan.write(_FINISH(game.id, game.balls))
        terminal_presence.end_call(plan, [game.id])
        terminal_presence.forget(plan, game.id)
        stored.note(plan, game, "finished")
        for account_id in sorted({owners[prize.win.card] for prize in settled.prizes}):
            events.account_changed(plan, account_id)
        return _close_window(game, plan)

    return decide


def _close_window(game: Stored, plan: Plan) -> datetime:
    plan.write(_CLOSE_WINDOW(game.id))
    return plan.now
