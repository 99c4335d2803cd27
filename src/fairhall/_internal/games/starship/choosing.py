"""Before Start: the pattern, the price, and the cards, which can be exchanged for nothing (3f, 3g)."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from fairhall._internal.accounts import protection, seats
from fairhall._internal.accounts.accounts import Account
from fairhall._internal.accounts.seats import Seat
from fairhall._internal.games.starship import stored, views, voiding
from fairhall._internal.games.starship.stored import NAME, RULEBOOK, Stored
from fairhall._internal.games.starship.views import Turn
from fairhall._internal.proof.games import starship as derivation
from fairhall._internal.refusals import Refusal
from fairhall._internal.rounds import steps
from fairhall._internal.rules.starship.tables import Table
from fairhall._internal.store.batching import each
from fairhall._internal.store.database import Store
from fairhall._internal.venues import offers


@dataclass(frozen=True)
class Choice:
    seat: Seat
    pattern: str
    price_cents: int
    count: int


class _Accepted(NamedTuple):
    account: Account
    table: Table
    cards: int


async def choose(store: Store, choice: Choice) -> Turn:
    """Open a game, or change the one not yet started. Cards already dealt stay, as far as the count allows."""
    return await store.batcher(_choose_all).submit(choice, owner=choice.seat.account_id)


async def _choose_all(store: Store, choices: Sequence[Choice]) -> list[Turn | Refusal]:
    async with store.transaction() as tx:
        seated = await seats.lock_all(tx, [choice.seat for choice in choices])
        closures = await offers.closures(tx, NAME, [choice.seat.venue for choice in choices], seated.at)
        version = await RULEBOOK.on_sale(tx)
        rules = await RULEBOOK.rules(tx, store, version)
        games = await stored.unfinished(tx, store, *(account.id for account in seated.accounts.values()))

        async def check(choice: Choice) -> _Accepted:
            account = seated.account(choice.seat)
            if closure := closures[account.venue.id]:
                raise closure
            await protection.require_not_excluded(tx, account)
            table = rules.table(choice.pattern, choice.price_cents)
            table.stake(choice.count)
            game = games.get(account.id)
            if game and game.state == "playing":
                raise Refusal("game-in-play", "Finish the game in play before starting another.")
            if game and game.round.rule_version != version:
                await voiding.withdraw(tx, store, games.pop(account.id), account.at)
            return _Accepted(account, table, choice.count)

        checked = await each(choices, check)
        accepted = [one for one in checked if isinstance(one, _Accepted)]
        new = [one for one in accepted if one.account.id not in games]
        halls = [one.account.venue.id for one in new]
        rounds = await steps.commit_all(tx, store.keys, NAME, version, halls, seated.at)
        for one, round_ in zip(new, rounds, strict=True):
            games[one.account.id] = Stored(round_, one.account.id, "choosing", one.table)
        for account, table, count in accepted:
            kept = games[account.id].serials[:count]
            games[account.id] = _dealt(
                replace(games[account.id], table=table), [*kept, *[None] * (count - len(kept))]
            )
        await stored.save_choices(tx, *(games[one.account.id] for one in accepted))
    return [
        one if isinstance(one, Refusal) else views.turn(games[one.account.id], one.account) for one in checked
    ]


async def exchange(store: Store, seat: Seat, game_id: int, serials: Collection[int]) -> Turn:
    """A serial that has already gone is passed over, so the same request twice exchanges once."""
    async with store.transaction() as tx:
        account = await seats.lock(tx, seat)
        await offers.require_open(tx, NAME, account.venue, account.at)
        await protection.require_not_excluded(tx, account)
        game = await stored.load(tx, store, account.id, game_id)
        require_choosing(game)
        game = _dealt(game, [None if serial in serials else serial for serial in game.serials])
        await stored.save_choices(tx, game)
    return views.turn(game, account)


def require_choosing(game: Stored) -> None:
    if game.state == "void":
        raise Refusal("game-void", "This game was withdrawn before it started. Choose your cards again.")
    if game.state != "choosing":
        raise Refusal("already-started", "This game has started, so its cards are fixed.")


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
