"""The standing job that runs the draws with nobody attending.

Each call takes one step and commits it, and works out which from the rows alone. A node can therefore
die at any point, and the next call, on any node, carries on to the same result.
"""

from datetime import datetime, timedelta

from fairhall._internal.games.holdem import books, ending, schedule, stored, unprinted
from fairhall._internal.games.holdem.stored import NAME, RIVER, RULEBOOK, Draw
from fairhall._internal.rounds import due, postings, steps
from fairhall._internal.rules.holdem.terms import MOST_DRAWS
from fairhall._internal.store import clock, events
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader
from fairhall._internal.venues import offers

JOB = "advance"

_LONGEST_REST = timedelta(seconds=2)  # So that the game being switched on is noticed.
_MOST_GRACE_SECONDS = 30


async def install(db: Reader, store: Store) -> None:
    await RULEBOOK.install(db, store)
    await due.stand(db, NAME, JOB)
    await unprinted.note_results(db, store)  # For draws that an earlier release settled.


async def advance(tx: Tx, store: Store, _: int) -> datetime:
    pending = await stored.unsettled(tx, store)
    now = await clock.now(tx)
    if await _cut_off(tx, pending, now) | await _open_more(tx, store, pending, now):
        await events.announce(tx, NAME, "holdem-sales")
        return now
    if closed := next((draw for draw in pending if draw.state == "closed"), None):
        await ending.seal(tx, store, closed)
        return now
    wakes = [now + _LONGEST_REST, *(draw.closes_at for draw in pending if draw.state == "open")]
    if pending and pending[0].state != "open":
        wakes.append(await _deal(tx, store, pending, now))
    return min(wakes)


def making_time(draw: Draw, pending: list[Draw], now: datetime) -> datetime:
    """A draw that has missed its time is made at the next draw time (3)."""
    if now <= draw.draws_at:
        return draw.draws_at
    recently = now - _grace(draw)
    own_times = [other.draws_at for other in pending if other.draws_at > recently]
    return min([schedule.next_draw_time(recently, draw.terms.interval_seconds), *own_times])


async def _cut_off(tx: Tx, pending: list[Draw], now: datetime) -> bool:
    """Each update waits for the sales that hold that draw's row, and none after it can find the draw open."""
    closing = [draw for draw in pending if draw.state == "open" and not draw.is_on_sale(now)]
    for draw in closing:
        await tx.execute("UPDATE holdem_draws SET state = 'closed' WHERE round_id = $1", draw.round.id)
    return bool(closing)


async def _open_more(tx: Tx, store: Store, pending: list[Draw], now: datetime) -> bool:
    """Five draws are on sale (11). While the game is stopped none opens, and those already open are still made."""
    wanted = MOST_DRAWS - sum(draw.is_on_sale(now) for draw in pending)
    if not (wanted and await offers.is_on_sale(tx, NAME)):
        return False
    version = await RULEBOOK.on_sale(tx)
    terms = await RULEBOOK.rules(tx, store, version)
    cutoff = timedelta(seconds=terms.cutoff_seconds)
    draws_at = max([now + cutoff, *(draw.draws_at for draw in pending)])
    for _ in range(wanted):
        draws_at = schedule.next_draw_time(draws_at, terms.interval_seconds)
        round_ = await steps.commit(tx, store.keys, NAME, version, None, now, stream=NAME)
        await tx.execute(
            "INSERT INTO holdem_draws (round_id, state, closes_at, draws_at) VALUES ($1, 'open', $2, $3)",
            round_.id,
            draws_at - cutoff,
            draws_at,
        )
        if round_.place and round_.place.number == 1:
            seed = books.from_reserve(terms.jackpot_restart_cents)
            await postings.settle(tx, round_, stored.origin(now), {"jackpot-seed": seed})
    return True


async def _deal(tx: Tx, store: Store, pending: list[Draw], now: datetime) -> datetime:
    """Take the oldest draw one step on, if its time has come. Returns when to look again."""
    draw = pending[0]
    if draw.dealt_at is None:
        if now < (time := making_time(draw, pending, now)):
            return time
        # All that are overdue start together, so a slow one cannot make the next miss this time too.
        overdue = [other.round.id for other in pending if other.state == "sealed" and other.draws_at <= now]
        await tx.execute(
            "UPDATE holdem_draws SET state = 'dealing', dealt_at = $2 WHERE round_id = ANY ($1)", overdue, now
        )
        return now
    # A missed draw is settled at once, so that it does not hold up the one whose time this is.
    missed = draw.dealt_at - draw.draws_at > _grace(draw)
    if not missed and now < (
        time := draw.dealt_at + draw.street * timedelta(seconds=draw.terms.street_seconds)
    ):
        return time
    if missed or draw.street == RIVER:
        await ending.settle(tx, store, draw, now)
    else:
        await tx.execute("UPDATE holdem_draws SET street = street + 1 WHERE round_id = $1", draw.round.id)
        await events.announce(
            tx, NAME, "holdem-street", round_id=draw.round.id, draw=draw.number, street=draw.street + 1
        )
    return now


def _grace(draw: Draw) -> timedelta:
    """How late a draw can start and still count as on time."""
    return timedelta(seconds=min(_MOST_GRACE_SECONDS, draw.terms.interval_seconds / 2))
