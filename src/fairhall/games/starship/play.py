"""From Start to the last ball (3h to 3l). Each step commits before it is shown, so play resumes where it stood (3c)."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from fairhall.accounts import seats
from fairhall.accounts.accounts import Locked
from fairhall.accounts.gate import Gate, Payer
from fairhall.accounts.seats import Seat
from fairhall.draws.merkle import Tree
from fairhall.games.starship import choosing, stored, views
from fairhall.games.starship.stored import NAME, RULEBOOK, Stored
from fairhall.games.starship.views import Turn
from fairhall.ledger import chart
from fairhall.ledger.posting import Origin, Transaction, post
from fairhall.proof.games import starship as derivation
from fairhall.proof.record import canonical
from fairhall.refusals import Refusal
from fairhall.rounds import steps
from fairhall.rules.starship import game as rules
from fairhall.store.batching import each
from fairhall.store.database import Store, Tx
from fairhall.store.retries import Retry, keep, keep_all, repeatable
from fairhall.venues import offers


@dataclass(frozen=True)
class Start:
    """It repeats what the terminal had on its screen, so that nobody pays for cards that they were not shown."""

    seat: Seat
    game_id: int
    pattern: str
    total_cents: int
    serials: tuple[int, ...]
    entropy: bytes


@repeatable
async def start(store: Store, retry: Retry, asked: Start) -> Turn:
    return await store.batcher(_start_all).submit((retry, asked), owner=asked.seat.account_id)


async def _start_all(store: Store, batch: Sequence[tuple[Retry, Start]]) -> list[Turn | Refusal]:
    retries, starts = zip(*batch, strict=True)
    async with store.transaction() as tx:
        seated = await seats.lock_all(tx, [asked.seat for asked in starts])
        games = await stored.load_all(tx, store, [asked.game_id for asked in starts])
        version, gate = await RULEBOOK.on_sale(tx), Gate(tx, NAME, *seated.accounts.values())
        started: list[tuple[Stored, bytes]] = []

        async def admit(asked: Start) -> Turn:
            account = seated.account(asked.seat)
            game = stored.owned(games, account.id, asked.game_id)
            _require_as_shown(game, asked, version)
            await gate.admit(
                Payer.seated(asked.seat), account.at, {asked.game_id: game.stake_cents}, terms=game.terms
            )
            started.append((game := replace(game, state="playing"), asked.entropy))
            return views.turn(game, account, -game.stake_cents)

        turns = await each(starts, admit)
        await gate.post()
        sealing = [(game.round, Tree(map(canonical, game.wagers)), entropy) for game, entropy in started]
        await steps.seal_all(tx, sealing, derivation.ENTROPY_SOURCE, seated.at)
        await stored.save_progress(tx, *(game for game, _ in started))
        await keep_all(tx, store.keys, zip(retries, turns, strict=True))
    return turns


def _require_as_shown(game: Stored, asked: Start, version_on_sale: int) -> None:
    choosing.require_choosing(game)
    if (asked.pattern, asked.total_cents, asked.serials) != (game.table.name, game.stake_cents, game.serials):
        raise Refusal("not-as-shown", "The pattern, price or cards are not the ones shown. Check them again.")
    if game.round.rule_version != version_on_sale:
        raise Refusal("not-as-shown", "The prizes have changed since these cards were dealt. Choose again.")


@repeatable
async def call(store: Store, retry: Retry, seat: Seat, game_id: int, number: int) -> Turn:
    """Show the next ball, and credit what it wins."""
    async with store.transaction() as tx:
        account, game = await _lock_in_play(tx, store, seat, game_id)
        if number != len(game.balls) + 1:
            raise Refusal("wrong-call", f"The next call is number {len(game.balls) + 1}.")
        if game.flashing:
            raise Refusal("not-locked-in", "Lock in the flashing numbers first.")
        game, won = await _show_balls(tx, account, seat.origin(account), game, number)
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


async def wind_up(tx: Tx, store: Store, account: Locked, origin: Origin) -> None:
    """A paid stake is never forfeited, so the game is played out even while it is switched off."""
    game = (await stored.unfinished(tx, store, account.id)).get(account.id)
    if game and game.state == "choosing":
        await choosing.void(tx, store, game, account.at)
    elif game:
        game, _ = await _show_balls(tx, account, origin, game, game.table.last_call)
        await _save(
            tx, store, replace(game, balls=game.balls[: game.outcome.last_call], flashing=()), account.at
        )


async def _lock_in_play(tx: Tx, store: Store, seat: Seat, game_id: int) -> tuple[Locked, Stored]:
    account = await seats.lock(tx, seat)
    game = await stored.load(tx, store, account.id, game_id)
    if game.state != "playing":
        raise Refusal(
            "not-in-play", "Press Start first." if game.state == "choosing" else "This game is over."
        )
    await offers.require_playable(tx, NAME, account.venue, account.at)
    return account, game


async def _show_balls(
    tx: Tx, account: Locked, origin: Origin, game: Stored, count: int
) -> tuple[Stored, int]:
    """A prize is credited with its ball (7a). Any sooner, and the balance would give the result away."""
    after = replace(game, balls=tuple(derivation.draw_balls(*game.round.draw_inputs)[:count]))
    wins = sorted((win for win in after.outcome.wins if win.call > len(game.balls)), key=lambda win: win.call)
    prizes = (
        Transaction(
            "prize",
            origin,
            {chart.prizes(NAME): -win.prize_cents, account.ledger: win.prize_cents},
            NAME,
            game.round.id,
            once=game.prize_name(win.card),
            terms=game.terms,
        )
        for win in wins
    )
    await post(tx, *prizes)
    return after, sum(win.prize_cents for win in wins)


async def _save(tx: Tx, store: Store, game: Stored, at: datetime) -> Stored:
    """The game ends when its last ball is locked in."""
    if game.outcome.last_call is not None and not game.flashing:
        result = derivation.result(game.table, game.serials, game.cards, game.balls)
        ended = await steps.reveal(tx, store.keys, game.round, derivation.settings(game.table), result, at)
        game = replace(game, round=ended, state="finished")
    await stored.save_progress(tx, game)
    return game
