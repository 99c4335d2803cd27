"""Seal a draw's tickets, and later settle it by hand."""

import json
from collections import Counter
from datetime import datetime

from fairhall._internal.draws.merkle import Tree
from fairhall._internal.games.holdem import books, stored
from fairhall._internal.games.holdem import proof as derivation
from fairhall._internal.games.holdem.commands import claims, unprinted
from fairhall._internal.games.holdem.commands.winners import Winners
from fairhall._internal.games.holdem.rules import prizes
from fairhall._internal.games.holdem.rules.cards import Pocket
from fairhall._internal.games.holdem.rules.prizes import Pools, Settlement
from fairhall._internal.games.holdem.stored import NAME, RIVER, RULEBOOK, Draw
from fairhall._internal.proof.record import leaf
from fairhall._internal.rounds import postings, scheduler, steps
from fairhall._internal.rounds.sealing import Sealer
from fairhall._internal.store import events, locks
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import LockKind
from fairhall._internal.store.pipeline import Loader, Plan, Step
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Write

_KEEP_HANDS = Write[int, bytes](
    "UPDATE holdem_draws SET state = 'sealed', hands_box = $2 WHERE round_id = $1"
)
_MARK_SETTLED = Write[int, int]("UPDATE holdem_draws SET state = 'settled', street = $2 WHERE round_id = $1")


async def seal(tx: Loader, draw: Draw, sealer: Sealer) -> Step[datetime]:
    """One pass over the tickets makes the root and adds up the shares on each hand."""
    tree = Tree()
    shares: Counter[Pocket] = Counter()
    async for page in stored.stakes(tx, draw):
        for serial, pocket, count in page:
            tree.add(leaf(derivation.wager(serial, pocket, count)))
            shares[pocket] += count

    def decide(plan: Plan) -> datetime:
        if (tree.count, shares.total()) != (draw.tickets_sold, draw.shares_sold):
            raise RuntimeError(f"The tickets of draw {draw.number} are not the ones that were sold.")
        sealer.seal(plan, draw.round, tree, RULEBOOK.encode(draw.terms))
        box = plan.keys.encrypt(json.dumps(list(shares.items())).encode(), f"hands {draw.round.id}")
        plan.write(_KEEP_HANDS(draw.round.id, box))
        return plan.now

    return decide


async def settle(tx: Loader, draw: Draw) -> Step[datetime]:
    settled = await settlement(tx, tx.store, draw)
    _check(draw, settled)
    moves = await late_seed(tx, tx.store, draw) | books.settlement_entries(settled)
    previous, winning = (
        await steps.previous_header(tx, draw.round.place),
        await Winners.load(tx, draw, settled),
    )
    await tx.lock([locks.exclusive(LockKind.ROUND, draw.round.id)])
    failed_to_print = await unprinted.in_draw(tx, draw)

    def decide(plan: Plan) -> datetime:
        postings.settle(plan, draw.round, stored.origin(plan), moves)
        winning.reward(plan)
        result = derivation.result(draw.dealt, settled)
        steps.reveal(plan, draw.round, RULEBOOK.encode(draw.terms), result, previous)
        plan.write(_MARK_SETTLED(draw.round.id, RIVER))
        for ticket in failed_to_print:
            unprinted.note_result(plan, ticket, draw, settled.awards)
        if settled.awards:
            scheduler.schedule(plan, NAME, claims.EXPIRY_JOB, draw.round.id, draw.claims_end)
        events.announce(plan, NAME, "holdem-finished", round_id=draw.round.id, draw=draw.number)
        return plan.now

    return decide


async def settlement(db: Reader, store: Store, draw: Draw) -> Settlement:
    hands = json.loads(store.keys.decrypt(draw.hands_box or b"", f"hands {draw.round.id}"))
    shares = {(high, low): count for (high, low), count in hands}
    return prizes.settle(draw.terms, draw.table, shares, await carried_into(db, store, draw))


async def carried_into(db: Reader, store: Store, draw: Draw) -> Pools:
    before = await stored.last_settled(db, store, 1, draw.number)
    return before[0].carried_out if before else Pools(0, draw.terms.jackpot_restart_cents)


async def late_seed(db: Reader, store: Store, draw: Draw) -> postings.Moves:
    """Draw 1 seeded the jackpot. If it was void, the first draw to be made may be under another amount."""
    if draw.number == 1 or await stored.last_settled(db, store, 1, draw.number):
        return {}
    seeded = (await stored.by_number(db, store, 1)).terms.jackpot_restart_cents
    return {"jackpot-seed": books.from_reserve(draw.terms.jackpot_restart_cents - seeded)}


def _check(draw: Draw, settled: Settlement) -> None:
    """Nothing is published that the pools cannot pay. The draw waits, and the log says why."""
    paid, at_stake = settled.paid, settled.at_stake
    if not (0 <= paid.pool <= at_stake.pool and 0 <= paid.jackpot <= at_stake.jackpot):
        raise RuntimeError(f"Draw {draw.number} would pay {paid} out of {at_stake}.")
