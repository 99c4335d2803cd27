"""From the first ball to the last (3i to 3l). Each step commits before it is shown, so play can resume (3c)."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

from fairhall._internal.accounts import seats
from fairhall._internal.accounts.accounts import Account
from fairhall._internal.accounts.seats import Seat
from fairhall._internal.games.starship import books, stored, views, voiding
from fairhall._internal.games.starship.stored import NAME, Stored
from fairhall._internal.games.starship.views import Turn
from fairhall._internal.ledger.posting import Origin
from fairhall._internal.proof.games import starship as derivation
from fairhall._internal.refusals import Refusal
from fairhall._internal.rounds import postings, steps
from fairhall._internal.rules.starship import game as rules
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.receipts import Retry
from fairhall._internal.store.retries import repeatable
from fairhall._internal.venues import offers


@repeatable
async def call(store: Store, retry: Retry, seat: Seat, game_id: int, number: int) -> Turn:
    """Show the next ball, and credit what it wins."""
    async with store.transaction() as tx:
        account, game = await _lock_in_play(tx, store, seat, game_id)
        if number != len(game.balls) + 1:
            raise Refusal("wrong-call", f"The next call is number {len(game.balls) + 1}.")
        if game.flashing:
            raise Refusal("not-locked-in", "Lock in the flashing numbers first.")
        game, won = await _show_balls(tx, seat.origin(account), game, number)
        game = replace(game, flashing=tuple(rules.flashing(game.cards, game.balls, game.outcome.wins)))
        game = await _save(tx, store, game, account.at)
        return await keep(tx, store.keys, retry, views.turn(game, account, won))


async def lock_in(
    store: Store, seat: Seat, game_id: int, number: int, serials: Collection[int] | None
) -> Turn:
    """Lock in a call on these cards, or on all of them (3j). Doing so again changes nothing."""
    async with store.transaction() as tx:
        account = await seats.lock(tx, seat)
        game = await stored.load(tx, store, account.id, game_id)
        if number > len(game.balls):
            raise Refusal("wrong-call", f"Call {number} has not been made.")
        if number == len(game.balls) and game.flashing:
            await offers.require_playable(tx, NAME, account.venue, account.at)
            left = (
                () if serials is None else tuple(c for c in game.flashing if game.serials[c] not in serials)
            )
            game = await _save(tx, store, replace(game, flashing=left), account.at)
    return views.turn(game, account)


async def unfinished(db: Reader, account_id: int) -> str | None:
    playing = await db.fetchval(
        "SELECT true FROM starship_games WHERE account_id = $1 AND state = 'playing'", account_id
    )
    return "A Starship game is paid for and unfinished. It can still win." if playing else None


async def wind_up(tx: Tx, store: Store, account: Account, origin: Origin) -> None:
    """A paid stake is never forfeited, so the game is played out even while it is switched off."""
    game = (await stored.unfinished(tx, store, account.id)).get(account.id)
    if game and game.state == "choosing":
        await voiding.withdraw(tx, store, game, account.at)
    elif game:
        game, _ = await _show_balls(tx, origin, game, game.table.last_call)
        await _save(
            tx, store, replace(game, balls=game.balls[: game.outcome.last_call], flashing=()), account.at
        )


async def _lock_in_play(tx: Tx, store: Store, seat: Seat, game_id: int) -> tuple[Account, Stored]:
    account = await seats.lock(tx, seat)
    game = await stored.load(tx, store, account.id, game_id)
    if game.state != "playing":
        raise Refusal(
            "not-in-play", "Press Start first." if game.state == "choosing" else "This game is over."
        )
    await offers.require_playable(tx, NAME, account.venue, account.at)
    return account, game


async def _show_balls(tx: Tx, origin: Origin, game: Stored, count: int) -> tuple[Stored, int]:
    """A prize is credited with its ball (7a). Any sooner, and the balance would give the result away."""
    after = replace(game, balls=tuple(derivation.draw_balls(*game.round.draw_inputs)[:count]))
    wins = sorted((win for win in after.outcome.wins if win.call > len(game.balls)), key=lambda win: win.call)
    await postings.settle(tx, game.round, origin, books.prizes(game, wins), game.terms)
    return after, sum(win.prize_cents for win in wins)


async def _save(tx: Tx, store: Store, game: Stored, at: datetime) -> Stored:
    """The game ends when its last ball is locked in."""
    if game.outcome.last_call is not None and not game.flashing:
        result = derivation.result(game.table, game.serials, game.cards, game.balls)
        ended = await steps.reveal(tx, store.keys, game.round, derivation.settings(game.table), result, at)
        game = replace(game, round=ended, state="finished")
    await stored.save_progress(tx, game)
    return game
