"""A Jackpot above $1,000 (8): bound to the winner's ID at the hall, and paid at a Prize Payout Office within a year."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from fairhall._internal.accounts import accounts, identities, numbers, overrides, pins
from fairhall._internal.accounts.identities import Identity, WrongIdentity
from fairhall._internal.accounts.overrides import Override
from fairhall._internal.games.big import books
from fairhall._internal.games.big.stored import NAME
from fairhall._internal.ledger.posting import Origin, Transaction, post
from fairhall._internal.money import Cents, dollars
from fairhall._internal.refusals import NotFound, Refusal
from fairhall._internal.rounds import due
from fairhall._internal.rounds.accounting import Trace
from fairhall._internal.rules.big.prizes import Prize
from fairhall._internal.store import clock, trail
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.receipts import Retry
from fairhall._internal.store.retries import repeatable
from fairhall._internal.venues import tills
from fairhall._internal.venues.staff import Staff
from fairhall._internal.venues.venues import Venue

EXPIRY_JOB = "expire"

_SELECT = """SELECT j.*, r.number, v AS hall, (SELECT o FROM venues o WHERE id = paid_venue_id) AS office,
                    (SELECT number FROM accounts WHERE id = j.account_id) AS account_number
             FROM big_jackpots j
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
    document: str | None = None
    """The kind of ID that is recorded for the winner, and the end of its number."""
    account_number: str | None = None
    sentence: str | None = None
    """Where it stands, and what is to be done next."""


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


async def at_hall(store: Store, cashier: Staff, typed: str) -> list[Jackpot]:
    """All of one account's, named by its number, its slip, or the cashier's slip for one of them."""
    if numbers.is_paper(typed, "jackpot"):
        digest = numbers.digest(store.keys, typed)
        row = await _find(store.pool, "control_digest = $1 AND v.id = $2", digest, cashier.venue_id)
        return await of_account(store, row["account_id"])
    return await of_account(store, (await accounts.find(store, cashier.workplace, typed)).id)


async def of_account(store: Store, account_id: int) -> list[Jackpot]:
    rows = await store.pool.fetch(f"{_SELECT} account_id = $1 ORDER BY j.id", account_id)
    return [_view(store, row) for row in rows]


@repeatable
async def register(
    store: Store, retry: Retry, cashier: Staff, jackpot_id: int, typed: str, pin: str, winner: Identity
) -> Jackpot:
    """Doing it again, for the same ID only, replaces a lost slip."""
    presented = await pins.at_counter(store, cashier, typed, pin)
    async with identities.noting_wrong_ones(store.pool, cashier), store.transaction() as tx:
        row = await _lock_unpaid(tx, "j.id = $1 AND account_id = $2", jackpot_id, presented.id)
        if row["identity_box"]:
            _require_winner(store, row, winner)
        await _record_winner(tx, store, jackpot_id, winner)
        await trail.record(tx, "jackpot-registered", cashier.actor, cashier.venue_id, jackpot_id=jackpot_id)
        return await keep(tx, store.keys, retry, await _new_slip(tx, store, jackpot_id))


@repeatable
async def correct_identity(
    store: Store,
    retry: Retry,
    member: Staff,
    jackpot_id: int,
    typed: str,
    pin: str | None,
    override: Override,
) -> Jackpot:
    """For an ID that was keyed wrongly or has been renewed.

    The hall has the winner's PIN, so it may change anything, and it issues a new slip. A Prize Payout Office has only
    the slip, which could have been stolen, so there the name or the number must stay as it is.
    """
    at_the_hall, shown = member.workplace.kind == "hall", override.identity
    if at_the_hall:
        found: tuple[str, object] = "account_id", (await pins.at_counter(store, member, typed, pin)).id
    else:
        found = "control_digest", numbers.digest(store.keys, typed)
    approved = await overrides.approve(store, member, "correct-identity", f"jackpot {jackpot_id}", override)
    async with identities.noting_wrong_ones(store.pool, member), store.transaction() as tx:
        row = await _lock_unpaid(tx, f"j.id = $1 AND {found[0]} = $2", jackpot_id, found[1])
        await _require_correctable(tx, row)
        recorded = _winner(store, row)
        differences = recorded.differences(shown)
        if not at_the_hall and len(differences) > 1:
            sentence = "Neither the name nor the number is the one recorded. Only the hall can change both."
            raise WrongIdentity(sentence, shown, differences, jackpot_id=jackpot_id)
        await _record_winner(tx, store, jackpot_id, shown)
        await overrides.record(
            tx,
            store.keys,
            approved,
            jackpot_id=jackpot_id,
            old=recorded.masked,
            new=shown.masked,
            changed=differences,
        )
        if at_the_hall:
            return await keep(tx, store.keys, retry, await _new_slip(tx, store, jackpot_id))
        return await keep(tx, store.keys, retry, _view(store, await _find(tx, "j.id = $1", jackpot_id)))


async def _require_correctable(db: Reader, row: Row) -> None:
    if row["identity_box"] is None:
        raise Refusal("jackpot-unregistered", "No ID has been recorded for this Jackpot yet.")
    if claim := await db.fetchval(
        "SELECT id FROM prize_claims WHERE about = $1 AND state <> 'declined'", {"jackpot_id": row["id"]}
    ):
        raise Refusal(
            "already-lodged", f"Claim {claim} is lodged on the ID that is recorded. Decline it first."
        )


async def _record_winner(tx: Tx, store: Store, jackpot_id: int, winner: Identity) -> None:
    await tx.execute(
        "UPDATE big_jackpots SET state = 'registered', identity_box = $2 WHERE id = $1",
        jackpot_id,
        winner.boxed(store.keys, f"jackpot {jackpot_id}"),
    )


async def _new_slip(tx: Tx, store: Store, jackpot_id: int) -> Jackpot:
    control_number = numbers.new_control_number("jackpot")
    await tx.execute(
        "UPDATE big_jackpots SET control_digest = $2 WHERE id = $1",
        jackpot_id,
        numbers.digest(store.keys, control_number),
    )
    found = _view(store, await _find(tx, "j.id = $1", jackpot_id))
    return replace(found, control_number=control_number, barcode=numbers.bars(control_number))


async def by_slip(store: Store, typed: str) -> Jackpot:
    row = await _find(store.pool, "control_digest = $1", numbers.digest(store.keys, typed))
    await _require_unpaid(store.pool, row)
    return _view(store, row)


async def examine(
    tx: Tx, store: Store, control_digest: bytes, claimant: Identity
) -> tuple[str, int, dict[str, int]]:
    row = await _lock_unpaid(tx, "control_digest = $1", control_digest)
    _require_winner(store, row, claimant)
    title = f"BIG Bingo Jackpot {row['id']}, from game {row['number']} at {row['hall']['name']}"
    return title, row["prize_cents"], {"jackpot_id": row["id"]}


async def pay(tx: Tx, store: Store, officer: Staff, about: dict[str, int], claimed_at: datetime) -> int:
    row = await _lock_unpaid(tx, "j.id = $1", about["jackpot_id"], claimed_at=claimed_at)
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
        raise Refusal("jackpot-paid", _sentence(row, "paid"))
    if (claimed_at or await clock.now(db)) >= row["expires_at"]:
        raise Refusal("jackpot-expired", _sentence(row, "expired"))


def _sentence(row: Row, state: str) -> str:
    if state == "paid":
        office = Venue(**row["office"])
        return f"This Jackpot was paid at {office.name} on {office.when(row['paid_at'])}."
    ends = Venue(**row["hall"]).when(row["expires_at"])
    return {
        "won": f"The hall's cashier must record the winner's ID. Claim it before {ends}.",
        "registered": f"A Prize Payout Office pays it against the cashier's slip, before {ends}.",
        "expired": f"This Jackpot expired on {ends}.",
    }[state]


def _require_winner(store: Store, row: Row, shown: Identity) -> None:
    if differences := _winner(store, row).differences(shown):
        sentence = (
            "That is not the ID that the hall recorded for the winner. "
            "If it was keyed wrongly or has been renewed, two staff can correct it."
        )
        raise WrongIdentity(sentence, shown, differences, jackpot_id=row["id"])


def _winner(store: Store, row: Row) -> Identity:
    return Identity.unboxed(store.keys, f"jackpot {row['id']}", row["identity_box"])


def _view(store: Store, row: Row) -> Jackpot:
    hall, winner = Venue(**row["hall"]), _winner(store, row) if row["identity_box"] else None
    return Jackpot(
        row["id"],
        hall.name,
        row["number"],
        row["serial"],
        row["prize_cents"],
        hall.local(row["won_at"]),
        hall.local(row["expires_at"]),
        row["state"],
        winner.name if winner else None,
        store.settings.claim_form,
        document=winner.masked if winner else None,
        account_number=row["account_number"],
        sentence=_sentence(row, row["state"]),
    )
