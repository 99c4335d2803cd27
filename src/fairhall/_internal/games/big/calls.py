"""Calling the next ball (5). Halls whose calls fall due together share one transaction."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from fairhall._internal.games.big import links, stored
from fairhall._internal.games.big.stored import JOB, NAME, REST, UNWATCHED, Stored
from fairhall._internal.proof.games import big as derivation
from fairhall._internal.rounds import due
from fairhall._internal.rules.big.terms import LAYOUT
from fairhall._internal.store import clock, events
from fairhall._internal.store.database import Store, Tx

# With no claim to judge and no outage, the end of a window is nothing but the next call.
_PLAINLY_DUE = f"""
    state = 'playing' AND window_ends_at <= (SELECT steady_clock())
    AND watched_at >= (SELECT steady_clock() - $1::interval)
    AND heard AND NOT held AND lost_at IS NULL AND cardinality(balls) < {len(LAYOUT.balls)}
    AND NOT EXISTS (SELECT FROM big_claims c WHERE c.round_id = g.round_id AND call = cardinality(balls) OFFSET 0)"""


async def make_plain_ones(tx: Tx, store: Store) -> dict[int, datetime]:
    """In every hall whose job is free to take. Returns when each of those halls is next due."""
    game_ids = await tx.fetchval(
        f"""SELECT array_agg(round_id), count(pg_advisory_xact_lock(round_id)) FROM (
                SELECT round_id FROM big_games g JOIN due_work d ON (game, job, subject) = ($2, $3, hall_id)
                WHERE {_PLAINLY_DUE} ORDER BY round_id FOR UPDATE OF d SKIP LOCKED
            ) taken""",
        UNWATCHED,
        NAME,
        JOB,
    )
    if not game_ids:
        return {}
    # A claim may have come in while the marks were being locked out.
    condition = f"round_id = ANY ($2) AND {_PLAINLY_DUE} ORDER BY hall_id FOR NO KEY UPDATE OF g"
    games = await stored.select(tx, store, condition, UNWATCHED, game_ids)
    wakes = await make(tx, games, await clock.now(tx))
    await due.move(tx, NAME, JOB, wakes)
    return wakes


async def make(tx: Tx, games: Sequence[Stored], now: datetime) -> dict[int, datetime]:
    """Their marks are locked out, and `closed` has each one's prizes up to this call."""
    await links.end_call(tx, [game.id for game in games], now)
    called = [
        replace(game, balls=derivation.draw_balls(*game.round.draw_inputs)[: len(game.balls) + 1])
        for game in games
    ]
    await tx.executemany(
        """WITH noted AS (
               INSERT INTO big_moments (round_id, call, at, kind) VALUES ($1, cardinality($2::smallint[]), $4, 'call')
           )
           UPDATE big_games SET balls = $2, closed = $3, watched_at = $4, window_ends_at = $5, heard = false
           WHERE round_id = $1""",
        [
            (game.id, game.balls, game.closed, now, now + timedelta(seconds=game.call_seconds))
            for game in called
        ],
    )
    await events.announce_all(
        tx,
        [
            (
                events.stream("venue", game.hall_id),
                "big-call",
                {"round_id": game.id, "call": len(game.balls), "ball": game.balls[-1]},
            )
            for game in called
        ],
    )
    # Within the window, so that the hall's next game is looked after even at the fastest pace.
    return {game.hall_id: now + min(REST, timedelta(seconds=game.call_seconds) / 2) for game in games}
