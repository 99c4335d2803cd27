"""What every command of a seated player's game locks and reads."""

from collections.abc import Collection, Coroutine, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from fairhall._internal.accounts.accounts import Account
from fairhall._internal.accounts.gate import Gate, Payer
from fairhall._internal.accounts.seats import seats
from fairhall._internal.accounts.seats.seats import Seat
from fairhall._internal.games.starship import stored
from fairhall._internal.games.starship.stored import NAME, Stored
from fairhall._internal.refusals import NotFound
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import BatchCommand, Loader, Plan
from fairhall._internal.venues import offers

State = TypeVar("State")
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Terminals:
    """The accounts and halls of a batch, and the games that it names."""

    gate: Gate
    games: dict[int, Stored]

    @classmethod
    async def load(
        cls,
        tx: Loader,
        seated: Collection[Seat],
        games: Coroutine[Any, Any, dict[int, Stored]],
        *,
        is_staking: bool = False,
    ) -> "Terminals":
        gate = Gate.load(tx, NAME, [Payer.seated(seat) for seat in seated], is_staking=is_staking)
        return cls(*await tx.together(gate, games))

    def account(self, plan: Plan, seat: Seat) -> Account:
        seats.note_activity(plan, seat.token_digest)
        return seat.require_own(self.gate.accounts[seat.account_id])

    def game(self, seat: Seat, game_id: int) -> Stored:
        if game_id not in self.games or self.games[game_id].account_id != seat.account_id:
            raise NotFound("unknown-round", f"This account has no game {game_id}.")
        return self.games[game_id]

    def require_may_choose(self, account: Account) -> None:
        if closure := self.gate.closures[account.venue.id]:
            raise closure
        if account.guarded:
            self.gate.protections[account.id].require_room("loss", 0)

    def require_may_play(self, account: Account) -> None:
        """A stop of sales does not hold up a game that is paid for."""
        if (closure := self.gate.closures[account.venue.id]) and closure.code != offers.STOPPED:
            raise closure


@dataclass(frozen=True)
class PlayerCommand(BatchCommand[State, Answer]):
    """The account's lock covers its game too."""

    seat: Seat

    def locks(self) -> list[Lock]:
        return [self.seat.lock]

    def subject(self) -> int:
        return self.seat.account_id


@dataclass(frozen=True)
class GameCommand(PlayerCommand[Terminals, Answer]):
    game_id: int

    @classmethod
    async def load_all(cls, tx: Loader, batch: Sequence[Self]) -> Terminals:
        games = stored.by_ids(tx, tx.store, [one.game_id for one in batch])
        return await Terminals.load(tx, [one.seat for one in batch], games)
