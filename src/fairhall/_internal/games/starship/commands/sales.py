"""Start: the stake is paid and the cards are sealed (3h)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from fairhall._internal.accounts.gate import WAGERS, Payer
from fairhall._internal.draws.merkle import Tree
from fairhall._internal.games.starship import proof as derivation
from fairhall._internal.games.starship import stored, views
from fairhall._internal.games.starship.commands import choosing
from fairhall._internal.games.starship.commands.turns import PlayerCommand, Terminals
from fairhall._internal.games.starship.receipts import TurnReceipt
from fairhall._internal.games.starship.stored import RULEBOOK
from fairhall._internal.games.starship.views import Turn
from fairhall._internal.proof.record import leaf
from fairhall._internal.refusals import Refusal
from fairhall._internal.rounds import steps
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Loader, Plan


@dataclass(frozen=True)
class Start(PlayerCommand[tuple[Terminals, int], Turn]):
    """It repeats what the terminal had on its screen, so that nobody pays for cards that they were not shown."""

    game_id: int
    pattern: str
    total_cents: int
    serials: tuple[int, ...]
    entropy: bytes

    def locks(self) -> list[Lock]:
        return Payer.seated(self.seat).locks()

    def common_locks(self) -> list[Lock]:
        return [WAGERS]

    @classmethod
    async def load_all(cls, tx: Loader, batch: Sequence[Self]) -> tuple[Terminals, int]:
        games = stored.by_ids(tx, tx.store, [one.game_id for one in batch])
        terminals = Terminals.load(tx, [one.seat for one in batch], games, is_staking=True)
        return await tx.together(terminals, RULEBOOK.on_sale(tx))

    def decide(self, state: tuple[Terminals, int], plan: Plan) -> Turn:
        terminals, version_on_sale = state
        account, game = terminals.account(plan, self.seat), terminals.game(self.seat, self.game_id)
        choosing.require_choosing(game)
        if (self.pattern, self.total_cents, self.serials) != (
            game.table.name,
            game.stake_cents,
            game.serials,
        ):
            raise Refusal(
                "not-as-shown", "The pattern, price or cards are not the ones shown. Check them again."
            )
        if game.round.rule_version != version_on_sale:
            raise Refusal(
                "not-as-shown", "The prizes have changed since these cards were dealt. Choose again."
            )
        terminals.gate.admit(
            plan, Payer.seated(self.seat), {self.game_id: game.stake_cents}, terms=game.terms
        )

        steps.seal(plan, game.round, Tree(map(leaf, game.wagers)), self.entropy, derivation.ENTROPY_SOURCE)
        game = replace(game, state="playing")
        stored.save_progress(plan, game)
        return views.turn(game, account, -game.stake_cents)

    def receipt(self, answer: Turn) -> TurnReceipt:
        return TurnReceipt.of(answer)
