"""A Jackpot above $1,000 (8): bound to the winner's ID at the hall, and paid at a Prize Payout Office within a year."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from fairhall._internal.accounts import accounts, numbers, pins
from fairhall._internal.accounts.identities import Identity
from fairhall._internal.games.big import books
from fairhall._internal.games.big.stored import NAME
from fairhall._internal.ledger.posting import Origin, Transaction, post
from fairhall._internal.money import Cents, dollars
from fairhall._internal.refusals import Forbidden, NotFound, Refusal
from fairhall._internal.rounds import due
from fairhall._internal.rounds.accounting import Trace
from fairhall._internal.rules.big.prizes import Prize
from fairhall._internal.store import clock, trail
from fairhall._internal.store.database import Reader, Row, Store, Tx
from fairhall._internal.store.retries import Retry, keep, repeatable
from fairhall._internal.venues import tills, venues
from fairhall._internal.venues.staff import Staff
from fairhall._internal.venues.venues import Venue

EXPIRY_JOB = "expire"

_SELECT = """SELECT j.*, r.number, v AS hall FROM big_jackpots j
             JOIN rounds r ON r.id = j.round_id JOIN venues v ON v.id = r.venue_id WHERE"""


@dataclass(frozen=True)
class Jackpot:
    id: int
    hall: str
    game_number: int
    serial: int
    prize_cents: Cents
    won_at: datetime
    expires_at: datetime
    state: Literal["won", "registered", "paid", "expired"]
    winner: str | None
    claim_form: str
    control_number: str | None = None
    """Only on a new cashier's slip, and only until its printing is confirmed."""
    barcode: str | None = None


async def create(tx: Tx, hall: Venue, round_id: int, prize: Prize, account_id: int, now: datetime) -> None:
    local = hall.local(now)
    expires_at = datetime.combine(clock.a_year_after(local.date()), local.timetz())
    jackpot_id = await tx.fetchval(
        """INSERT INTO big_jackpots (round_id, serial, account_id, prize_cents, won_at, expires_at)
           VALUES ($1, $2, $3, $4, $5, $6) RETURNING id""",
        round_id,
        prize.win.card,
        account_id,
        prize.cents,
        now,
        expires_at,
    )
    await due.schedule(tx, NAME, EXPIRY_JOB, jackpot_id, expires_at)
    await trail.record(tx, "jackpot-won", "system", hall.id, jackpot_id=jackpot_id, prize_cents=prize.cents)


async def of_account(store: Store, cashier: Staff, typed: str) -> list[Jackpot]:
    presented = await accounts.find(store, cashier.workplace, typed)
    return [
        _view(store, row)
        for row in await store.pool.fetch(f"{_SELECT} account_id = $1 ORDER BY j.id", presented.id)
    ]


@repeatable
async def register(
    store: Store, retry: Retry, cashier: Staff, jackpot_id: int, typed: str, pin: str, winner: Identity
) -> Jackpot:
    """Doing it again, for the same ID only, replaces a lost slip."""
    presented = await pins.at_counter(store, cashier, typed, pin)
    async with store.transaction() as tx:
        row = await _lock_unpaid(tx, "j.id = $1 AND account_id = $2", jackpot_id, presented.id)
        if row["identity_box"]:
            _require_winner(store, row, winner)
        control_number = numbers.new_control_number("jackpot")
        box = winner.boxed(store.keys, f"jackpot {jackpot_id}")
        await tx.execute(
            "UPDATE big_jackpots SET state = 'registered', identity_box = $2, control_digest = $3 WHERE id = $1",
            jackpot_id,
            box,
            numbers.digest(store.keys, control_number),
        )
        await trail.record(tx, "jackpot-registered", cashier.actor, cashier.venue_id, jackpot_id=jackpot_id)
        slip = replace(
            _view(store, row), state="registered", winner=winner.name, control_number=control_number
        )
        return await keep(tx, store.keys, retry, replace(slip, barcode=numbers.bars(control_number)))


async def by_slip(store: Store, typed: str) -> Jackpot:
    row = await _find(store.pool, "control_digest = $1", numbers.digest(store.keys, typed))
    await _require_unpaid(store.pool, row)
    return _view(store, row)


async def examine(
    db: Reader, store: Store, control_digest: bytes, claimant: Identity
) -> tuple[str, int, dict[str, int]]:
    row = await _find(db, "control_digest = $1", control_digest)
    await _require_unpaid(db, row)
    _require_winner(store, row, claimant)
    title = f"BIG Bingo Jackpot {row['id']}, from game {row['number']} at {row['hall']['name']}"
    return title, row["prize_cents"], {"jackpot_id": row["id"]}


async def pay(tx: Tx, store: Store, officer: Staff, control_digest: bytes, claimed_at: datetime) -> int:
    row = await _lock_unpaid(tx, "control_digest = $1", control_digest, claimed_at=claimed_at)
    now, till, office = await clock.now(tx), await tills.own(tx, officer), officer.workplace
    entries = {books.EXPIRED if row["expired_at"] else books.CLAIMS: -row["prize_cents"]}
    entries |= tills.payout(store.settings, officer, till, row["prize_cents"])
    await tx.execute(
        "UPDATE big_jackpots SET state = 'paid', paid_at = $2, paid_venue_id = $3 WHERE id = $1",
        row["id"],
        now,
        office.id,
    )
    return await _discharge(tx, row, "jackpot-claim", office.origin(officer.actor, now, till), entries)


async def expire(tx: Tx, store: Store, jackpot_id: int) -> None:
    row = await _find(tx, "j.id = $1 FOR NO KEY UPDATE OF j", jackpot_id)
    if row["state"] != "paid":
        now, cents = await clock.now(tx), row["prize_cents"]
        origin = Venue(**row["hall"]).origin("system", now)
        await _discharge(tx, row, "expiry", origin, {books.CLAIMS: -cents, books.EXPIRED: cents})
        await tx.execute(
            "UPDATE big_jackpots SET state = 'expired', expired_at = $2 WHERE id = $1", jackpot_id, now
        )


async def trace(db: Reader, store: Store, typed: str) -> Trace | None:
    if not numbers.is_paper(typed, "jackpot"):
        return None
    row = await _find(db, "control_digest = $1", numbers.digest(store.keys, typed))
    found, hall = _view(store, row), Venue(**row["hall"])
    facts = {
        "Prize": dollars(found.prize_cents),
        "Won": f"Card {found.serial} in game {found.game_number} at {hall.name}",
        "Standing": found.state.title(),
        "Claim before": hall.when(found.expires_at),
    }
    return Trace(
        f"BIG Bingo Jackpot {found.id}",
        facts,
        [],
        f"jackpot:{found.id}",
        row["round_id"],
        row["account_id"],
        {hall.id},
    )


async def _discharge(tx: Tx, row: Row, kind: str, origin: Origin, entries: dict[str, int]) -> int:
    once = books.once(row["round_id"], f"{row['serial']}:{kind}")
    [posted] = await post(tx, Transaction(kind, origin, entries, NAME, row["round_id"], once))
    await trail.record(
        tx, kind, origin.actor, origin.venue_id, jackpot_id=row["id"], prize_cents=row["prize_cents"]
    )
    return posted


async def _find(db: Reader, condition: str, *arguments: object) -> Row:
    row = await db.fetchrow(f"{_SELECT} {condition}", *arguments)
    if row is None:
        raise NotFound("unknown-jackpot", "There is no such Jackpot claim. A replaced slip is void.")
    return row


async def _lock_unpaid(tx: Tx, condition: str, *arguments: object, claimed_at: datetime | None = None) -> Row:
    row = await _find(tx, f"{condition} FOR NO KEY UPDATE OF j", *arguments)
    await _require_unpaid(tx, row, claimed_at)
    return row


async def _require_unpaid(db: Reader, row: Row, claimed_at: datetime | None = None) -> None:
    if row["state"] == "paid":
        office = await venues.get(db, row["paid_venue_id"])
        raise Refusal(
            "jackpot-paid", f"This Jackpot was paid at {office.name} on {office.when(row['paid_at'])}."
        )
    if (claimed_at or await clock.now(db)) >= row["expires_at"]:
        raise Refusal(
            "jackpot-expired", f"This Jackpot expired on {Venue(**row['hall']).when(row['expires_at'])}."
        )


def _require_winner(store: Store, row: Row, shown: Identity) -> None:
    if not _winner(store, row).is_same_as(shown):
        raise Forbidden("wrong-identity", "That is not the ID that the hall recorded for the winner.")


def _winner(store: Store, row: Row) -> Identity:
    return Identity.unboxed(store.keys, f"jackpot {row['id']}", row["identity_box"])


def _view(store: Store, row: Row) -> Jackpot:
    hall = Venue(**row["hall"])
    return Jackpot(
        row["id"],
        hall.name,
        row["number"],
        row["serial"],
        row["prize_cents"],
        hall.local(row["won_at"]),
        hall.local(row["expires_at"]),
        row["state"],
        _winner(store, row).name if row["identity_box"] else None,
        store.settings.claim_form,
    )
