"""What is stored of Starship's answers. A started game's cards and balls never change, so they are left out."""

from dataclasses import dataclass, replace

from fairhall._internal.accounts import accounts
from fairhall._internal.accounts.accounts import Account
from fairhall._internal.games.starship import stored, views
from fairhall._internal.games.starship.stored import State, Stored
from fairhall._internal.games.starship.views import Run, Turn
from fairhall._internal.money import Cents
from fairhall._internal.store.database import Store
from fairhall._internal.store.pipeline.stored_answers import Receipt


@dataclass(frozen=True)
class TurnReceipt(Receipt, stored_as="starship-turn"):
    game: int
    state: State
    call: int
    cents: Cents
    flashing: list[int]

    @classmethod
    def of(cls, turn: Turn) -> "TurnReceipt":
        game = turn.game
        flashing = [place for place, card in enumerate(game.cards) if card.flashing]
        return cls(
            game=game.id, state=game.state, call=len(game.balls), cents=turn.balance_cents, flashing=flashing
        )

    async def answer(self, store: Store) -> Turn:
        game, account = await _as_it_was(store, self)
        return views.turn(replace(game, flashing=tuple(self.flashing)), account)


@dataclass(frozen=True)
class RunReceipt(Receipt, stored_as="starship-run"):
    game: int
    state: State
    call: int
    cents: Cents
    coming: int

    @classmethod
    def of(cls, game_id: int, run: Run) -> "RunReceipt":
        return cls(
            game=game_id,
            state=run.state,
            call=len(run.balls),
            cents=run.balance_cents,
            coming=len(run.coming),
        )

    async def answer(self, store: Store) -> Run:
        game, account = await _as_it_was(store, self)
        return views.run(game, game.drawn[self.call : self.call + self.coming], account)


async def _as_it_was(store: Store, receipt: TurnReceipt | RunReceipt) -> tuple[Stored, Account]:
    game = (await stored.by_ids(store.pool, store, [receipt.game]))[receipt.game]
    round_ = game.round if receipt.state == "finished" else replace(game.round, ended_at=None)
    return (
        replace(game, round=round_, state=receipt.state, balls=game.balls[: receipt.call]),
        replace(await accounts.load(store.pool, game.account_id), balance_cents=receipt.cents),
    )
