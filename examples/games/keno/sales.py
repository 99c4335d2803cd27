"""Selling a ticket to a player at a terminal."""

from dataclasses import dataclass
from datetime import datetime

from fairhall._internal.accounts.accounts import Account
from fairhall._internal.accounts.gate import Gate, Payer
from fairhall._internal.accounts.seats.seats import Seat
from fairhall._internal.money import Cents, dollars
from fairhall._internal.refusals import Refusal
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan, Step, run
from fairhall._internal.store.pipeline.idempotency import repeatable
from fairhall._internal.store.pipeline.stored_answers import Retry
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write

from . import rules, stored
from .stored import NAME, Draw


@dataclass(frozen=True, kw_only=True)
class _NewTicket:
    round_id: int
    serial: int
    account_id: int
    picks: list[int]


_INSERT = Write[_NewTicket](
    """INSERT INTO keno_tickets (round_id, serial, account_id, picks)
       VALUES ($round_id, $serial, $account_id, $picks)"""
)
_IS_WAITING = Query[bool, int](
    "SELECT true FROM keno_tickets JOIN rounds ON id = round_id WHERE account_id = $1 AND ended_at IS NULL"
)


@dataclass(frozen=True)
class KenoTicket:
    round_id: int
    serial: int
    commitment: str
    closes_at: datetime
    balance_cents: int


@dataclass(frozen=True)
class Sell(Command[tuple[Gate, Draw | None], KenoTicket]):
    seat: Seat
    picks: list[int]
    total_cents: int

    def locks(self) -> list[Lock]:
        return [*Payer.seated(self.seat).locks(), stored.SALES]

    async def load(self, tx: Loader) -> tuple[Gate, Draw | None]:
        return await Gate.load(tx, NAME, [Payer.seated(self.seat)]), await stored.unfinished(tx, tx.store)

    def decide(self, state: tuple[Gate, Draw | None], plan: Plan) -> KenoTicket:
        (gate, draw), account_id = state, self.seat.account_id
        rules.check_picks(self.picks)
        if draw is None or plan.now >= draw.closes_at:
            raise Refusal("sales-closed", "No draw is on sale. Try again in a moment.")
        if self.total_cents != draw.terms.price_cents:
            raise Refusal("not-as-shown", f"A ticket costs {dollars(draw.terms.price_cents)}.")
        version = str(draw.round.rule_version)
        gate.admit(plan, Payer.seated(self.seat), {draw.round.id: Cents(self.total_cents)}, terms=version)
        serial = len(draw.tickets) + 1
        ticket = _NewTicket(round_id=draw.round.id, serial=serial, account_id=account_id, picks=self.picks)
        plan.write(_INSERT(ticket))
        return KenoTicket(
            round_id=draw.round.id,
            serial=serial,
            commitment=draw.round.commitment.hex(),
            closes_at=draw.closes_at,
            balance_cents=gate.balance(account_id),
        )


@repeatable
async def buy(store: Store, retry: Retry, sale: Sell) -> KenoTicket:
    return await run(store, sale, retry)


async def unfinished(db: Reader, account_id: int) -> str | None:
    return (
        "It has a keno ticket in a draw that is yet to be made."
        if await db.first(_IS_WAITING(account_id))
        else None
    )


async def wind_up(tx: Loader, account: Account, actor: str) -> Step[int]:
    """An account cannot be closed before its tickets are drawn, so there is never anything to credit."""
    sentence = await unfinished(tx, account.id)

    def decide(plan: Plan) -> int:
        if sentence:
            raise Refusal("game-in-play", f"{sentence} Close it afterwards.")
        return 0

    return decide
