"""A Jackpot becomes owed as its game is settled, and stays so until it is paid or a year has passed."""

from dataclasses import dataclass
from datetime import datetime

from fairhall._internal.games.big import books
from fairhall._internal.games.big.jackpots import claim_rows
from fairhall._internal.games.big.jackpots.claim_rows import ClaimRow
from fairhall._internal.games.big.rules.prizes import Prize
from fairhall._internal.games.big.stored import NAME
from fairhall._internal.ledger import posting
from fairhall._internal.ledger.posting import Origin, Transaction, post
from fairhall._internal.rounds import scheduler
from fairhall._internal.store import clock, events, trail
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan
from fairhall._internal.store.sql import Write
from fairhall._internal.venues.venues import Venue

EXPIRY_JOB = "expire"


@dataclass(kw_only=True)
class _Won:
    id: int
    round_id: int
    serial: int
    account_id: int
    prize_cents: int
    won_at: datetime
    expires_at: datetime
    payment: int


_INSERT = Write[_Won](
    """INSERT INTO big_jackpots (id, round_id, serial, account_id, prize_cents, won_at, expires_at, payment)
       OVERRIDING SYSTEM VALUE
       VALUES ($id, $round_id, $serial, $account_id, $prize_cents, $won_at, $expires_at, $payment)"""
)
_MARK_EXPIRED = Write[int, datetime](
    "UPDATE big_jackpots SET state = 'expired', expired_at = $2 WHERE id = $1"
)


def create(
    plan: Plan,
    hall: Venue,
    prize: Prize,
    *,
    jackpot_id: int,
    round_id: int,
    account_id: int,
    payment: int = 0,
) -> None:
    local = hall.local(plan.now)
    expires_at = datetime.combine(clock.a_year_after(local.date()), local.timetz())
    won = _Won(
        id=jackpot_id,
        round_id=round_id,
        serial=prize.win.card,
        account_id=account_id,
        prize_cents=prize.cents,
        won_at=plan.now,
        expires_at=expires_at,
        payment=payment,
    )
    plan.write(_INSERT(won))
    scheduler.schedule(plan, NAME, EXPIRY_JOB, jackpot_id, expires_at)
    trail.record(plan, "jackpot-won", "system", hall.id, jackpot_id=jackpot_id, prize_cents=prize.cents)


@dataclass(frozen=True)
class Expire(Command[ClaimRow, None]):
    jackpot_id: int

    def locks(self) -> list[Lock]:
        return [claim_rows.lock(self.jackpot_id)]

    async def load(self, tx: Loader) -> ClaimRow:
        row = await claim_rows.find(tx, claim_rows.BY_ID(self.jackpot_id))
        await tx.lock([posting.venue_lock(row.hall.id)])
        return row

    def decide(self, row: ClaimRow, plan: Plan) -> None:
        if row.state != "paid":
            entries = {books.CLAIMS: -row.prize_cents, books.EXPIRED: int(row.prize_cents)}
            discharge(plan, row, "expiry", row.hall.origin("system", plan.now), entries)
            plan.write(_MARK_EXPIRED(row.id, plan.now))


def discharge(
    plan: Plan,
    row: ClaimRow,
    kind: str,
    origin: Origin,
    entries: dict[str, int],
    transaction_id: int | None = None,
) -> None:
    once = books.once(row.round_id, f"{books.prize_name(row.serial, row.payment)}:{kind}")
    post(
        plan,
        Transaction(
            kind=kind,
            origin=origin,
            entries=entries,
            game=NAME,
            round_id=row.round_id,
            once=once,
            id=transaction_id,
        ),
    )
    trail.record(plan, kind, origin.actor, origin.venue_id, jackpot_id=row.id, prize_cents=row.prize_cents)
    events.account_changed(plan, row.account_id)
