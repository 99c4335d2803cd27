"""A hall's job: follow its programme, call the balls (5), and ride out or give up on an outage (10a)."""

import secrets
from dataclasses import replace
from datetime import datetime, timedelta

from fairhall._internal.draws.merkle import Tree
from fairhall._internal.games.big import calls, ending, halls, links, sales, stored, voiding
from fairhall._internal.games.big.halls import Hall
from fairhall._internal.games.big.stored import JOB, NAME, REST, RULEBOOK, UNWATCHED, Stored
from fairhall._internal.proof.games import big as derivation
from fairhall._internal.proof.record import leaf
from fairhall._internal.refusals import Refusal
from fairhall._internal.rounds import due, steps
from fairhall._internal.rules.big.terms import LAYOUT
from fairhall._internal.store import alerts, clock
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader
from fairhall._internal.venues import offers

_IDLE = timedelta(seconds=30)  # The caller's first act wakes it.


async def install(db: Reader, store: Store) -> None:
    await RULEBOOK.install(db, store)
    for (hall_id,) in await db.fetch(
        """SELECT venue_id FROM game_offers WHERE game = $1
           AND NOT EXISTS (SELECT FROM due_work WHERE (game, job, subject) = ($1, $2, venue_id))""",
        NAME,
        JOB,
    ):
        await db.execute("INSERT INTO big_halls (venue_id) VALUES ($1) ON CONFLICT DO NOTHING", hall_id)
        await due.stand(db, NAME, JOB, hall_id)


async def advance(tx: Tx, store: Store, hall_id: int) -> datetime:
    """One step at a time, so that a settlement's locks on balances are gone before the selling game's row is taken."""
    if called := await calls.make_plain_ones(tx, store):
        return called.get(hall_id) or await clock.now(tx)
    games, now = await stored.unfinished(tx, store, hall_id), await clock.now(tx)
    playing, selling = games.get("playing"), games.get("selling")
    window_ends = playing.window_ends_at if playing and not playing.held else None
    if playing and (playing.lost_at or _was_unwatched(playing, now) or (window_ends and now >= window_ends)):
        return await _end_window(tx, store, await stored.lock_out_marks(tx, store, hall_id, playing.id))
    if playing:
        await _watch(tx, playing, now)
    hall = await halls.get(tx, hall_id)
    closed = await offers.why_closed(tx, NAME, hall.venue, now)
    is_open = closed is None
    if selling is None and is_open and (hall.programme.is_scheduled or playing):
        await open_sales(tx, store, hall, now)
        return now
    wakes = [now + (REST if games or hall.programme.is_scheduled else _IDLE), window_ends]
    stopped = closed and closed.code in (offers.STOPPED, "game-not-offered")
    if selling and stopped and await sales.refund_unplayed(tx, store, hall.venue.origin("system", now)):
        return now
    if selling and not playing:
        wakes.append(await _keep_to_programme(tx, store, hall, selling, is_open, now))
    return min(wake for wake in wakes if wake)


async def open_sales(tx: Tx, store: Store, hall: Hall, now: datetime) -> None:
    hall_id = hall.venue.id
    round_ = await steps.commit(
        tx, store.keys, NAME, await RULEBOOK.on_sale(tx), hall_id, now, f"{NAME}:{hall_id}"
    )
    await tx.execute(
        "INSERT INTO big_games (round_id, hall_id, state) VALUES ($1, $2, 'selling')", round_.id, hall_id
    )
    await stored.note(tx, await stored.load(tx, store, hall_id, round_.id), "sales", now)


async def start(tx: Tx, store: Store, hall: Hall, game_id: int) -> None:
    """Seal the cards. That fixes all 45 balls, which are then shown one at a time."""
    game = await stored.lock_for_sales(tx, store, hall.venue.id, game_id)
    if game.state != "selling":
        raise Refusal("already-started", f"Game {game.number} is not waiting to start.")
    held, least = await stored.cards(tx, game_id), game.terms.least_players
    if len({card.account_id for card in held}) < least:
        raise Refusal("too-few-players", f"A game needs {least} players.")
    now = await clock.now(tx)
    tree = Tree(map(leaf, derivation.wagers(game.terms, {card.serial: card.numbers for card in held})))
    await steps.seal(tx, game.round, tree, secrets.token_bytes(32), derivation.ENTROPY_SOURCE, now)
    pace = hall.programme.call_seconds  # Also a pause before the first ball, as terminals turn to the game.
    await tx.execute(
        "UPDATE big_games SET state = 'playing', call_seconds = $2, window_ends_at = $3 WHERE round_id = $1",
        game_id,
        pace,
        now + timedelta(seconds=pace),
    )
    await _watch(tx, game, now)
    await links.start(tx, game_id)
    await stored.note(tx, game, "start", now)


async def restart_window(tx: Tx, game: Stored, kind: str, now: datetime) -> None:
    ends = now + timedelta(seconds=game.call_seconds)
    await tx.execute(
        "UPDATE big_games SET window_ends_at = $2, lost_at = NULL, heard = false WHERE round_id = $1",
        game.id,
        ends,
    )
    await stored.note(tx, game, kind, now)


async def _keep_to_programme(
    tx: Tx, store: Store, hall: Hall, game: Stored, is_open: bool, now: datetime
) -> datetime | None:
    if game.starts_at and now < game.starts_at:
        return game.starts_at
    if game.starts_at and is_open:
        try:
            await start(tx, store, hall, game.id)
        except Refusal:
            pass  # With too few players, the cards wait for the next start.
        else:
            return now
    if (starts_at := hall.programme.next_start(hall.venue, now)) or game.starts_at:
        await tx.execute("UPDATE big_games SET starts_at = $2 WHERE round_id = $1", game.id, starts_at)
    return starts_at


async def _end_window(tx: Tx, store: Store, game: Stored) -> datetime:
    """Or, if the hall has lost the game, wait for it."""
    now, decision = await clock.now(tx), await stored.decision(tx, game)
    lost_at = game.lost_at or _lost_since(game, now)
    if lost_at and now - lost_at <= timedelta(seconds=game.terms.outage_seconds):
        return await _wait_out(tx, game, lost_at, now)
    # Once a claim that ends the game is in, the game settles however long the outage.
    if lost_at and decision.ended_on is None:
        await voiding.void(tx, store, game, "system", "The hall lost the game for too long.", now)
        venue = (await halls.get(tx, game.hall_id)).venue
        sentence = (
            f"BIG Bingo game {game.number} at {venue.name} was voided and refunded. "
            f"The hall lost it on {venue.when(lost_at)}, for more than {game.terms.outage_seconds} seconds."
        )
        await alerts.sound(tx, "game-voided-by-outage", str(game.id), sentence)
    elif decision.ended_on or len(game.balls) == len(LAYOUT.balls):
        await ending.settle(tx, store, game)
    else:
        closed = sorted({win.prize for win in decision.wins})
        return (await calls.make(tx, [replace(game, closed=closed)], now))[game.hall_id]
    return now


def _lost_since(game: Stored, now: datetime) -> datetime | None:
    if _was_unwatched(game, now):
        return game.watched_at
    return None if game.heard else game.window_ends_at


def _was_unwatched(game: Stored, now: datetime) -> bool:
    return game.watched_at is not None and now - game.watched_at > UNWATCHED


async def _watch(tx: Tx, game: Stored, now: datetime) -> None:
    await tx.execute("UPDATE big_games SET watched_at = $2 WHERE round_id = $1", game.id, now)


async def _wait_out(tx: Tx, game: Stored, lost_at: datetime, now: datetime) -> datetime:
    """The calls hold until a terminal is heard from. Then the call's window starts again."""
    await _watch(tx, game, now)
    if game.lost_at is None:
        await tx.execute(
            "UPDATE big_games SET lost_at = $2, heard = false WHERE round_id = $1", game.id, lost_at
        )
        await stored.note(tx, game, "outage", now)
    elif game.heard:
        await restart_window(tx, game, "restart", now)
    return now + REST / 2
