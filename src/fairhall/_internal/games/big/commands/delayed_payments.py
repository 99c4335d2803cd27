"""Paying a claim that came in time, and that its game was settled without. The reserve pays, and the record stands."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from fairhall._internal.accounts import accounts, older_paper, reopening
from fairhall._internal.accounts.accounts import Account
from fairhall._internal.games.big import books, delayed_claims, stored
from fairhall._internal.games.big.delayed_claims import Payment
from fairhall._internal.games.big.jackpots import owing
from fairhall._internal.games.big.stored import NAME, HeldCard, Stored
from fairhall._internal.hall import halls, lineup
from fairhall._internal.hall import round as hall_round
from fairhall._internal.ledger import posting
from fairhall._internal.ledger.posting import Transaction, post
from fairhall._internal.money import dollars
from fairhall._internal.rounds import scheduler
from fairhall._internal.store import alerts, events, locks, trail
from fairhall._internal.store.pipeline import Command, Loader, Plan, Step
from fairhall._internal.store.sql import Query, Write
from fairhall._internal.venues.venues import Venue

JOB = "pay-delayed"
ALERT = "claim-passed-over"

_GATHERING = timedelta(seconds=2)
"""A node that wakes records its marks in no set order. Judged together, an earlier claim still beats a later one."""

_ADD = Write[int, int, int, list[int]](
    """INSERT INTO big_delayed_claims (round_id, call, serial, marked) VALUES ($1, $2, $3, $4)
       ON CONFLICT DO NOTHING"""
)
_CLAIMANTS = Query[int, int](
    """SELECT DISTINCT account_id FROM big_delayed_claims JOIN big_cards USING (round_id, serial)
       WHERE round_id = $1"""
)
_NOTE_JUDGED = Write[int, int](
    "UPDATE big_delayed_claims SET payment = $2 WHERE round_id = $1 AND payment IS NULL"
)


def add(plan: Plan, game_id: int, call: int, card: HeldCard) -> None:
    """A job pays it, so that a mark waits for no account."""
    plan.write(_ADD(game_id, call, card.serial, sorted(card.marked)))
    scheduler.schedule(plan, NAME, JOB, game_id, plan.now + _GATHERING)


class _Due(NamedTuple):
    game: Stored
    hall: Venue
    payment: Payment
    winners: list[Account]
    reopenings: list[Step[None]]
    jackpot_ids: list[int]
    is_older_than_loss: bool


@dataclass(frozen=True)
class Pay(Command[_Due | None, None]):
    game_id: int

    async def load(self, tx: Loader) -> _Due | None:
        [game] = await stored.read(tx, tx.store, lineup.BY_IDS([self.game_id]))
        claimants = map(locks.account, await tx.all(_CLAIMANTS(game.id)))
        await tx.lock([*claimants, posting.venue_lock(game.hall_id), hall_round.lock(game.id)])
        payment = next((one for one in await delayed_claims.payments(tx, game) if not one.is_made), None)
        if payment is None:
            return None
        winner_ids = sorted({payment.owners[prize.win.card] for prize in payment.prizes})
        # Another player may have claimed between the read of the claimants and the lock on the game.
        await tx.lock_late(map(locks.account, winner_ids))
        winners = [await accounts.load(tx, account_id) for account_id in winner_ids]
        return _Due(
            game=game,
            hall=(await halls.get(tx, game.hall_id)).venue,
            payment=payment,
            winners=winners,
            reopenings=[await reopening.reopen(tx, account) for account in winners if account.closed_at],
            is_older_than_loss=await older_paper.is_of_older_round(tx, game.id),
            jackpot_ids=await tx.new_ids(
                "big_jackpots", sum(books.is_claim(game.terms, prize) for prize in payment.prizes)
            ),
        )

    def decide(self, due: _Due | None, plan: Plan) -> None:
        if due is None:
            return
        game, hall, payment = due.game, due.hall, due.payment
        plan.write(_NOTE_JUDGED(game.id, payment.number))
        for reopen in due.reopenings:
            reopen(plan)
        origin = hall.origin("system", plan.now)
        for once, entries in books.delayed_entries(game, payment).items():
            post(
                plan,
                Transaction(
                    kind="prize",
                    origin=origin,
                    entries=entries,
                    game=NAME,
                    round_id=game.id,
                    once=once,
                    terms=books.DELAYED,
                ),
            )
        cents = Counter[int]()
        for prize in payment.prizes:
            owner = payment.owners[prize.win.card]
            cents[owner] += prize.cents
            if books.is_claim(game.terms, prize):
                owing.create(
                    plan,
                    hall,
                    prize,
                    jackpot_id=due.jackpot_ids.pop(0),
                    round_id=game.id,
                    account_id=owner,
                    payment=payment.number,
                )
        for account in due.winners:
            if due.is_older_than_loss:
                older_paper.mark_account(plan, account.id)
            _tell(plan, due, account, cents[account.id])


def _tell(plan: Plan, due: _Due, account: Account, cents: int) -> None:
    game, payment = due.game, due.payment
    calls = [prize.win.call for prize in payment.prizes if payment.owners[prize.win.card] == account.id]
    sentence = (
        f"In BIG Bingo game {game.number} at {due.hall.name}, a claim by account {account.number} reached the server "
        f"during call {min(calls)}, and the game was settled before the server could record it. "
        f"The reserve has paid the {dollars(cents)} that it was due."
    )
    if account.closed_at:
        sentence += " The account had been closed, and is open again with its slip and PIN. Tell the player."
    alerts.raise_alert(plan, ALERT, f"{game.id} {account.id} {payment.number}", sentence)
    facts = {"account_id": account.id, "round_id": game.id, "prize_cents": cents}
    trail.record(plan, "delayed-claim-paid", "system", due.hall.id, **facts)
    events.account_changed(plan, account.id)
