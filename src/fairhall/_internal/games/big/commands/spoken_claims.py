"""A player calls out a claim, and the caller has all their cards checked against the balls called (10b)."""

from dataclasses import dataclass
from typing import NamedTuple

from fairhall._internal.games.big import marked_cards, stored
from fairhall._internal.games.big.stored import HeldCard, Stored
from fairhall._internal.hall import halls, moments
from fairhall._internal.hall import round as hall_round
from fairhall._internal.hall.console import InCharge
from fairhall._internal.refusals import NotFound, Refusal
from fairhall._internal.store import events, trail
from fairhall._internal.store.pipeline import Loader, Plan
from fairhall._internal.store.sql import Query

_ACCOUNT_ID = Query[int, str]("SELECT id FROM accounts WHERE number = $1")


class _Claim(NamedTuple):
    game: Stored
    held: list[HeldCard]


@dataclass(frozen=True)
class SpokenClaim(InCharge[_Claim, list[int]]):
    """It answers with the serials of the cards that have won. A false claim changes nothing (9c)."""

    game_id: int
    account_number: str

    async def load(self, tx: Loader) -> _Claim:
        await tx.lock([hall_round.lock(self.game_id)])
        game = await stored.load(tx, tx.store, self.hall_id, self.game_id)
        account_id = await tx.first(_ACCOUNT_ID(self.account_number))
        return _Claim(game, await stored.cards(tx, game.id, account_id) if account_id else [])

    def decide(self, claim: _Claim, plan: Plan) -> list[int]:
        game, held = claim
        hall_round.require_in_play(game)
        if not game.held:
            raise Refusal("not-held", "Hold the game before entering a spoken claim.")
        if not held:
            raise NotFound("unknown-card", "That account has no cards in this game.")
        account_id = held[0].account_id
        fully_marked = marked_cards.with_marks(held, {card.serial: game.balls for card in held})
        winners = marked_cards.claiming(game, fully_marked)
        trail.record(
            plan, "spoken-claim", self.member.actor, game.hall_id, account_id=account_id, valid=bool(winners)
        )
        if winners:
            marked_cards.record(plan, "spoken", game, held, {card.serial: game.balls for card in winners})
            events.account_changed(plan, account_id)
        else:
            moments.note_false_claim(plan, game, account_id)
        halls.hasten(plan, game.hall_id)
        return [card.serial for card in winners]
