"""Before Start: the pattern, the price, and the cards, which can be exchanged for nothing (3f, 3g)."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

from fairhall.accounts import seats
from fairhall.accounts.seats import Seat
from fairhall.games.starship import stored, views
from fairhall.games.starship.stored import NAME, RULEBOOK, Stored
from fairhall.games.starship.views import Turn
from fairhall.proof.games import starship as derivation
from fairhall.refusals import Refusal
from fairhall.rounds import steps
from fairhall.store.database import Store, Tx
from fairhall.venues import offers


async def choose(store: Store, seat: Seat, pattern: str, price_cents: int, count: int) -> Turn:
    """Open a game, or change the one not yet started. Cards already dealt stay, as far as the count allows."""
    async with store.transaction() as tx:
        account = await seats.lock(tx, seat)
        await offers.require_open(tx, NAME, account.venue, account.at)
        version = await RULEBOOK.on_sale(tx)
        table = (await RULEBOOK.rules(tx, store, version)).table(pattern, price_cents)
        table.stake(count)
        game = await stored.unfinished(tx, store, account.id)
        if game and game.state == "playing":
            raise Refusal("game-in-play", "Finish the game in play before starting another.")
        if game and game.round.rule_version != version:
            await void(tx, store, game, account.at)
            game = None
        if game is None:
            round_ = await steps.commit(tx, store.keys, NAME, version, account.venue.id, account.at)
            game = Stored(round_, account.id, "choosing", table)
        places = [game.serials[place] if place < len(game.serials) else None for place in range(count)]
        game = _dealt(replace(game, table=table), places)
        await stored.save_choice(tx, game)
    return views.turn(game, account.venue, account.balance_cents)


async def exchange(store: Store, seat: Seat, game_id: int, serials: Collection[int]) -> Turn:
    """A serial that has already gone is passed over, so the same request twice exchanges once."""
    async with store.transaction() as tx:
        account = await seats.lock(tx, seat)
        await offers.require_open(tx, NAME, account.venue, account.at)
        game = await stored.load(tx, store, account.id, game_id)
        require_choosing(game)
        game = _dealt(game, [None if serial in serials else serial for serial in game.serials])
        await stored.save_choice(tx, game)
    return views.turn(game, account.venue, account.balance_cents)


def require_choosing(game: Stored) -> None:
    if game.state == "void":
        raise Refusal("game-void", "This game was withdrawn before it started. Choose your cards again.")
    if game.state != "choosing":
        raise Refusal("already-started", "This game has started, so its cards are fixed.")


async def void(tx: Tx, store: Store, game: Stored, at: datetime) -> None:
    """The seed is revealed all the same. Any stake is the caller's to refund."""
    await steps.reveal(tx, store.keys, game.round, derivation.settings(game.table), None, at)
    await stored.save_progress(tx, replace(game, state="void"))


def _dealt(game: Stored, places: Sequence[int | None]) -> Stored:
    """Each place holds a serial to keep, or None for a new card. No serial is used twice."""
    held = dict(zip(game.serials, game.cards, strict=True))
    serials, last = [], game.last_serial
    for serial in places:
        if serial is None:
            serial = last = last + 1
            held[serial] = derivation.deal_card(game.round.seed, serial)
        serials.append(serial)
    return replace(
        game, serials=tuple(serials), last_serial=last, cards=tuple(held[serial] for serial in serials)
    )
