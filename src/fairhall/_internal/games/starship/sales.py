"""Start: the stake is paid and the cards are sealed (3h)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fairhall._internal.accounts import seats
from fairhall._internal.accounts.accounts import Account
from fairhall._internal.accounts.gate import Gate, Payer
from fairhall._internal.accounts.seats import Seat
from fairhall._internal.draws.merkle import Tree
from fairhall._internal.games.starship import choosing, stored, views
from fairhall._internal.games.starship.stored import NAME, RULEBOOK, Stored
from fairhall._internal.games.starship.views import Turn
from fairhall._internal.proof.games import starship as derivation
from fairhall._internal.proof.record import leaf
from fairhall._internal.refusals import Refusal
from fairhall._internal.rounds import steps
from fairhall._internal.store.batching import each, meanwhile
from fairhall._internal.store.database import Store
from fairhall._internal.store.receipts import Retry
from fairhall._internal.store.retries import repeatable


@dataclass(frozen=True)
class Start:
    """It repeats what the terminal had on its screen, so that nobody pays for cards that they were not shown."""

    seat: Seat
    game_id: int
    pattern: str
    total_cents: int
    serials: tuple[int, ...]
    entropy: bytes


@dataclass(frozen=True)
class _Started:
    account: Account
    game: Stored
    entropy: bytes

    def seal(self) -> tuple[steps.Round, Tree, bytes]:
        return self.game.round, Tree(map(leaf, self.game.wagers)), self.entropy

    def turn(self) -> Turn:
        return views.turn(self.game, self.account, -self.game.stake_cents)


@repeatable
async def start(store: Store, retry: Retry, asked: Start) -> Turn:
    return await store.batcher(_start_all).submit((retry, asked), owner=asked.seat.account_id)


async def _start_all(store: Store, batch: Sequence[tuple[Retry, Start]]) -> list[Turn | Refusal]:
    retries, starts = zip(*batch, strict=True)
    async with store.transaction() as tx:
        seated = await seats.lock_all(tx, [asked.seat for asked in starts])
        games = await stored.load_all(tx, store, [asked.game_id for asked in starts])
        version, gate = await RULEBOOK.on_sale(tx), Gate(tx, NAME, *seated.accounts.values())

        async def admit(asked: Start) -> _Started:
            account = seated.account(asked.seat)
            game = stored.owned(games, account.id, asked.game_id)
            _require_as_shown(game, asked, version)
            stakes = {asked.game_id: game.stake_cents}
            await gate.admit(Payer.seated(asked.seat), account.at, stakes, terms=game.terms)
            return _Started(account, replace(game, state="playing"), asked.entropy)

        admitted = await each(starts, admit)
        started = [one for one in admitted if isinstance(one, _Started)]
        seals = await meanwhile(gate.post(), lambda: [one.seal() for one in started])
        turns = await meanwhile(
            steps.seal_all(tx, seals, derivation.ENTROPY_SOURCE, seated.at),
            lambda: [one if isinstance(one, Refusal) else one.turn() for one in admitted],
        )
        saving = stored.save_progress(tx, *(one.game for one in started))
        boxes = await meanwhile(saving, lambda: boxed(store.keys, zip(retries, turns, strict=True)))
        await keep_all(tx, boxes)
    return turns


def _require_as_shown(game: Stored, asked: Start, version_on_sale: int) -> None:
    choosing.require_choosing(game)
    if (asked.pattern, asked.total_cents, asked.serials) != (game.table.name, game.stake_cents, game.serials):
        raise Refusal("not-as-shown", "The pattern, price or cards are not the ones shown. Check them again.")
    if game.round.rule_version != version_on_sale:
        raise Refusal("not-as-shown", "The prizes have changed since these cards were dealt. Choose again.")
