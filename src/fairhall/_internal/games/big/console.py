"""What a caller does, and what an administrator sets."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from fairhall._internal.games.big import engine, halls, links, marks, stored, voiding
from fairhall._internal.games.big.halls import Programme
from fairhall._internal.games.big.links import Link
from fairhall._internal.games.big.stored import NAME, Stored
from fairhall._internal.refusals import Forbidden, Malformed, NotFound, Refusal
from fairhall._internal.rounds import due
from fairhall._internal.store import clock, events, trail
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader
from fairhall._internal.venues import logins, offers
from fairhall._internal.venues.logins import Login
from fairhall._internal.venues.staff import Staff


@dataclass(frozen=True)
class Entrant:
    account_number: str
    terminal: str | None
    cards: int
    serials: list[int]
    link: Link
    """Whether their terminal answered the last call that has ended."""
    missed_calls: list[int]
    """The calls that their terminal did not answer."""


async def open_sales(store: Store, caller: Staff) -> None:
    async with _in_charge(store, caller.workplace.id) as tx:
        hall, now = await halls.get(tx, caller.workplace.id), await clock.now(tx)
        await offers.require_open(tx, NAME, hall.venue, now)
        if "selling" not in await stored.unfinished(tx, store, hall.venue.id):
            await engine.open_sales(tx, store, hall, now)


async def start(store: Store, caller: Staff, game_id: int) -> None:
    async with _in_charge(store, caller.workplace.id) as tx:
        hall = await halls.get(tx, caller.workplace.id)
        await offers.require_open(tx, NAME, hall.venue, await clock.now(tx))
        playing = (await stored.unfinished(tx, store, hall.venue.id)).get("playing")
        if playing and playing.id != game_id:
            raise Refusal("game-in-play", f"Game {playing.number} is still being called.")
        if not playing:
            await engine.start(tx, store, hall, game_id)


async def set_pace(store: Store, caller: Staff, game_id: int, seconds: float) -> None:
    """From the next call. The window that is open keeps its length."""
    async with _in_play(store, caller, game_id) as (tx, game):
        await tx.execute("UPDATE big_games SET call_seconds = $2 WHERE round_id = $1", game.id, seconds)
        await stored.note(tx, game, "pace", await clock.now(tx))


async def hold(store: Store, caller: Staff, game_id: int, held: bool) -> None:
    """The call's window stays open through a hold, and starts afresh after it."""
    async with _in_play(store, caller, game_id) as (tx, game):
        now = await clock.now(tx)
        if held == game.held:
            return
        await tx.execute("UPDATE big_games SET held = $2 WHERE round_id = $1", game.id, held)
        if held or game.lost_at:  # An outage restarts the window itself, when it is over.
            await stored.note(tx, game, "hold" if held else "resume", now)
        else:
            await engine.restart_window(tx, game, "resume", now)


async def spoken_claim(store: Store, caller: Staff, game_id: int, account_number: str) -> list[int]:
    """All the account's cards are checked against the balls called (10b). A false claim changes nothing (9c)."""
    async with _in_play(store, caller, game_id) as (tx, game):
        if not game.held:
            raise Refusal("not-held", "Hold the game before entering a spoken claim.")
        account_id = await tx.fetchval("SELECT id FROM accounts WHERE number = $1", account_number)
        held = await stored.cards(tx, game_id, account_id) if account_id else []
        if not held:
            raise NotFound("unknown-card", "That account has no cards in this game.")
        winners = marks.claiming(game, marks.with_marks(held, {card.serial: game.balls for card in held}))
        await trail.record(
            tx, "spoken-claim", caller.actor, game.hall_id, account_id=account_id, valid=bool(winners)
        )
        if winners:
            marked = marks.Batch("spoken", await clock.now(tx))
            marked.add(game, held, {card.serial: game.balls for card in winners})
            await marked.save(tx)
        else:
            await tx.execute(
                """INSERT INTO big_moments (round_id, account_id, call, at, kind)
                   VALUES ($1, $2, $3, steady_clock(), 'false-claim')""",
                game_id,
                account_id,
                len(game.balls),
            )
        return [card.serial for card in winners]


async def void(store: Store, first: Staff, game_id: int, reason: str, login: Login | None) -> None:
    """It takes a supervisor, and after any win a second person as well."""
    second = await logins.second_person(store, first, login) if login else None
    if not (first.is_senior or (second and second.is_senior)):
        raise Forbidden("supervisor-needed", "A supervisor must approve a void.")
    async with _in_charge(store, first.workplace.id) as tx:
        game = await stored.lock_out_marks(tx, store, first.workplace.id, game_id)
        playing = (await stored.unfinished(tx, store, game.hall_id)).get("playing")
        if game.state not in ("selling", "playing") or (playing and playing.id != game_id):
            raise Refusal("not-in-play", f"Game {game.number} is not the hall's present game.")
        decision = await stored.decision(tx, game)
        if decision.ended_on:
            raise Refusal("game-won", "A claim has ended this game, so it will be settled.")
        if decision.wins and second is None:
            raise Forbidden("second-needed", "A prize has been won, so a void takes two staff.")
        await voiding.void(
            tx, store, game, first.actor, reason, await clock.now(tx), second.actor if second else None
        )


async def entrants(db: Reader, store: Store, hall_id: int, game_id: int) -> list[Entrant]:
    game = await stored.load(db, store, hall_id, game_id)
    rows = await db.fetch(
        """SELECT a.id, a.number, d.name, array_agg(serial ORDER BY serial)
           FROM big_cards c JOIN accounts a ON a.id = c.account_id
           LEFT JOIN seats s ON s.account_id = a.id LEFT JOIN devices d ON d.id = s.device_id
           WHERE c.round_id = $1 GROUP BY 1, 2, 3 ORDER BY 3, 2""",
        game_id,
    )
    gaps, found = await links.gaps(db, game), []
    for account_id, number, terminal, serials in rows:
        theirs = gaps[account_id]
        link: Link = theirs[-1].why if theirs and theirs[-1].is_open else "in-touch"
        missed = [call for gap in theirs for call in range(gap.first_call, gap.last_call + 1)]
        found.append(Entrant(number, terminal, len(serials), serials, link, missed))
    return found


async def set_programme(store: Store, member: Staff, hall_id: int, programme: Programme) -> None:
    if programme.break_seconds and programme.start_times:
        raise Malformed("programme", "Give a break between games or start times, not both.")
    async with _in_charge(store, hall_id) as tx:
        old = (await halls.get(tx, hall_id)).programme
        await halls.set_programme(tx, hall_id, programme)
        await tx.execute(
            "UPDATE big_games SET starts_at = NULL WHERE hall_id = $1 AND state = 'selling'", hall_id
        )
        before, after = (halls.PROGRAMME.dump_python(one, mode="json") for one in (old, programme))
        await trail.record(tx, "programme-changed", member.actor, hall_id, old=before, new=after)
        await events.announce(tx, events.stream("venue", hall_id), "big-programme")


@asynccontextmanager
async def _in_charge(store: Store, hall_id: int) -> AsyncIterator[Tx]:
    async with store.transaction() as tx:
        await due.take_over(tx, NAME, stored.JOB, hall_id)
        yield tx


@asynccontextmanager
async def _in_play(store: Store, caller: Staff, game_id: int) -> AsyncIterator[tuple[Tx, Stored]]:
    async with _in_charge(store, caller.workplace.id) as tx:
        game = await stored.lock_out_marks(tx, store, caller.workplace.id, game_id)
        marks.require_in_play(game)
        yield tx, game
