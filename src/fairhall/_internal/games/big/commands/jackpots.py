"""A Jackpot above $1,000 (8): bound to the winner's ID at the hall, and paid at a Prize Payout Office within a year."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal, NamedTuple

from fairhall._internal.accounts import lookups, numbers, overrides, pins
from fairhall._internal.accounts.overrides import Grounds, Override
from fairhall._internal.games.big import books
from fairhall._internal.games.big.rules.prizes import Prize
from fairhall._internal.games.big.stored import NAME
from fairhall._internal.ledger import posting
from fairhall._internal.ledger.posting import Origin, Transaction, post
from fairhall._internal.money import Cents, dollars
from fairhall._internal.people import exclusions, identification, identities
from fairhall._internal.people.identities import Identity, WrongIdentity
from fairhall._internal.people.noted_refusals import noting
from fairhall._internal.people.personal_columns import IdColumn
from fairhall._internal.refusals import NotFound, Refusal
from fairhall._internal.rounds import scheduler
from fairhall._internal.rounds.accounting import Claimable, Trace
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import clock, events, locks, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock, LockKind
from fairhall._internal.store.pipeline import Command, Loader, Plan, Step, rehearse, run
from fairhall._internal.store.pipeline.idempotency import repeatable
from fairhall._internal.store.pipeline.stored_answers import PrintedOnce, Retry
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.secrets.keys import Keys
from fairhall._internal.store.sql import Query, Read, Write
from fairhall._internal.tills import tills
from fairhall._internal.venues.venues import Venue

EXPIRY_JOB = "expire"
WINNERS = IdColumn(
    "A BIG Bingo Jackpot",
    "big_jackpots",
    "'jackpot ' || id",
    at="won_at",
    over_at="coalesce(paid_at, expired_at)",
)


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
    control_number: PrintedOnce[str] = None
    """Only on a new cashier's slip, and only until its printing is confirmed."""
    barcode: PrintedOnce[str] = None
    document: str | None = None
    """The kind of ID that is recorded for the winner, and the end of its number."""
    account_number: str | None = None
    sentence: str | None = None
    """Where it stands, and what is to be done next."""


class _Row(NamedTuple):
    id: int
    round_id: int
    serial: int
    payment: int
    account_id: int
    prize_cents: Cents
    won_at: datetime
    expires_at: datetime
    state: Literal["won", "registered", "paid", "expired"]
    identity_box: bytes | None
    expired_at: datetime | None
    paid_at: datetime | None
    number: int
    hall: Venue
    office: Venue | None
    account_number: str


_SELECT = """SELECT j.id, round_id, serial, payment, account_id, prize_cents, won_at, expires_at, state, identity_box,
                    expired_at, paid_at, r.number, v AS hall,
                    (SELECT o FROM venues o WHERE id = paid_venue_id) AS office,
                    (SELECT number FROM accounts WHERE id = j.account_id) AS account_number
             FROM big_jackpots j JOIN rounds r ON r.id = j.round_id JOIN venues v ON v.id = r.venue_id WHERE"""
_BY_ID = Query[_Row, int](f"{_SELECT} j.id = $1")
_BY_SLIP = Query[_Row, bytes](f"{_SELECT} control_digest = $1")
_BY_SLIP_AT_HALL = Query[_Row, bytes, int | None](f"{_SELECT} control_digest = $1 AND v.id = $2")
_BY_ID_AND_SLIP = Query[_Row, int, bytes](f"{_SELECT} j.id = $1 AND control_digest = $2")
_BY_ID_AND_ACCOUNT = Query[_Row, int, int](f"{_SELECT} j.id = $1 AND account_id = $2")
_OF_ACCOUNT = Query[_Row, int](f"{_SELECT} account_id = $1 ORDER BY j.id")
_LODGED_CLAIM = Query[int, Any]("SELECT id FROM prize_claims WHERE about = $1 AND state <> 'declined'")
_INSERT = Write[int, int, int, int, int, datetime, datetime, int](
    """INSERT INTO big_jackpots (id, round_id, serial, account_id, prize_cents, won_at, expires_at, payment)
       OVERRIDING SYSTEM VALUE VALUES ($1, $2, $3, $4, $5, $6, $7, $8)"""
)
_RECORD_WINNER = Write[int, bytes](
    "UPDATE big_jackpots SET state = 'registered', identity_box = $2 WHERE id = $1"
)
_SET_SLIP = Write[int, bytes]("UPDATE big_jackpots SET control_digest = $2 WHERE id = $1")
_MARK_PAID = Write[int, datetime, int](
    "UPDATE big_jackpots SET state = 'paid', paid_at = $2, paid_venue_id = $3 WHERE id = $1"
)
_MARK_EXPIRED = Write[int, datetime](
    "UPDATE big_jackpots SET state = 'expired', expired_at = $2 WHERE id = $1"
)


def create(
    plan: Plan, jackpot_id: int, hall: Venue, round_id: int, prize: Prize, account_id: int, payment: int = 0
) -> None:
    local = hall.local(plan.now)
    expires_at = datetime.combine(clock.a_year_after(local.date()), local.timetz())
    plan.write(
        _INSERT(jackpot_id, round_id, prize.win.card, account_id, prize.cents, plan.now, expires_at, payment)
    )
    scheduler.schedule(plan, NAME, EXPIRY_JOB, jackpot_id, expires_at)
    trail.record(plan, "jackpot-won", "system", hall.id, jackpot_id=jackpot_id, prize_cents=prize.cents)


async def at_hall(store: Store, cashier: Staff, typed: str) -> list[Jackpot]:
    """All of one account's, named by its number, its slip, or the cashier's slip for one of them."""
    if numbers.is_paper(typed, "jackpot"):
        row = await _find(store.pool, _BY_SLIP_AT_HALL(numbers.digest(store.keys, typed), cashier.venue_id))
        await lookups.note_once(store, cashier, row.account_id)
        return await of_account(store, row.account_id)
    return await of_account(store, (await lookups.find_again(store, cashier, typed)).id)


async def of_account(store: Store, account_id: int) -> list[Jackpot]:
    return [_view(store, row) for row in await store.pool.all(_OF_ACCOUNT(account_id))]


@repeatable
async def register(
    store: Store, retry: Retry, cashier: Staff, jackpot_id: int, typed: str, pin: str, winner: Identity
) -> Jackpot:
    presented = await pins.at_counter(store, cashier, typed, pin)
    await identification.identify_alone(store, cashier, presented.id, winner)
    async with noting(store, cashier):
        return await run(store, _Register(cashier, jackpot_id, presented.id, winner), retry)


@dataclass(frozen=True)
class _Register(Command[tuple[_Row, Step[None]], Jackpot]):
    """Doing it again, for the same ID only, replaces a lost slip."""

    cashier: Staff
    jackpot_id: int
    account_id: int
    winner: Identity

    def locks(self) -> list[Lock]:
        return [_lock(self.jackpot_id)]

    async def load(self, tx: Loader) -> tuple[_Row, Step[None]]:
        row = await _find(tx, _BY_ID_AND_ACCOUNT(self.jackpot_id, self.account_id))
        _require_unpaid(row, tx.now)
        if row.identity_box:
            await _require_winner(tx, row, self.winner)
        return row, await exclusions.check_claim(tx, self.winner, _title(row), row.won_at, jackpot_id=row.id)

    def decide(self, state: tuple[_Row, Step[None]], plan: Plan) -> Jackpot:
        row, warn_of_exclusion = state
        warn_of_exclusion(plan)
        trail.record(plan, "jackpot-registered", self.cashier.actor, self.cashier.venue_id, jackpot_id=row.id)
        return _new_slip(plan, _record_winner(plan, row, self.winner))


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
    if member.workplace.kind == "hall":
        account_id = (await pins.at_counter(store, member, typed, pin)).id
        named = _BY_ID_AND_ACCOUNT(jackpot_id, account_id)
    else:
        account_id, named = None, _BY_ID_AND_SLIP(jackpot_id, numbers.digest(store.keys, typed))
    grounds = await overrides.prepare(
        store, member, "correct-identity", f"jackpot {jackpot_id}", override, account_id
    )
    async with noting(store, member):
        return await run(store, _CorrectIdentity(grounds, jackpot_id, named), retry)


@dataclass(frozen=True)
class _CorrectIdentity(Command[tuple[_Row, int | None], Jackpot]):
    """For an ID that was keyed wrongly or has been renewed.

    The hall has the winner's PIN, so it may change anything, and it issues a new slip. A Prize Payout Office has only
    the slip, which could have been stolen, so there the name or the number must stay as it is.
    """

    grounds: Grounds
    jackpot_id: int
    named: Read[_Row]

    def locks(self) -> list[Lock]:
        return [*self.grounds.pair.locks(), _lock(self.jackpot_id)]

    async def load(self, tx: Loader) -> tuple[_Row, int | None]:
        await self.grounds.pair.require_unused(tx)
        return await _find(tx, self.named), await tx.first(_LODGED_CLAIM({"jackpot_id": self.jackpot_id}))

    def decide(self, state: tuple[_Row, int | None], plan: Plan) -> Jackpot:
        (row, claim), shown = state, self.grounds.identity
        _require_unpaid(row, plan.now)
        identities.require_adult(plan, shown)
        if row.identity_box is None:
            raise Refusal("jackpot-unregistered", "No ID has been recorded for this Jackpot yet.")
        if claim:
            raise Refusal(
                "already-lodged", f"Claim {claim} is lodged on the ID that is recorded. Decline it first."
            )
        recorded, at_the_hall = _winner(plan.keys, row), self.grounds.pair.first.workplace.kind == "hall"
        differences = recorded.differences(shown)
        if not at_the_hall and {"name", "number"} <= set(differences):
            sentence = "Neither the name nor the number is the one recorded. Only the hall can change both."
            raise WrongIdentity(sentence, differences, jackpot_id=row.id)
        row = _record_winner(plan, row, shown)
        overrides.record(plan, self.grounds, jackpot_id=row.id, changed=differences)
        return _new_slip(plan, row) if at_the_hall else _view(plan, row)


def _record_winner(plan: Plan, row: _Row, winner: Identity) -> _Row:
    box = winner.encrypted(plan.keys, f"jackpot {row.id}")
    plan.write(_RECORD_WINNER(row.id, box))
    events.account_changed(plan, row.account_id)  # Its terminal keeps the Jackpot in view.
    return row._replace(state="registered", identity_box=box)


def _new_slip(plan: Plan, row: _Row) -> Jackpot:
    control_number = numbers.new_control_number("jackpot")
    plan.write(_SET_SLIP(row.id, numbers.digest_new(plan.keys, control_number)))
    return replace(_view(plan, row), control_number=control_number, barcode=numbers.bars(control_number))


async def by_slip(store: Store, typed: str) -> Jackpot:
    row = await _find(store.pool, _BY_SLIP(numbers.digest(store.keys, typed)))
    _require_unpaid(row, await clock.now(store.pool))
    return _view(store, row)


async def examine(tx: Loader, control_digest: bytes, claimant: Identity) -> Claimable:
    await tx.lock([_lock((await _find(tx, _BY_SLIP(control_digest))).id)])
    row = await _find(tx, _BY_SLIP(control_digest))
    _require_unpaid(row, tx.now)
    await _require_winner(tx, row, claimant)
    return Claimable(_title(row), row.prize_cents, {"jackpot_id": row.id}, row.won_at)


def _title(row: _Row) -> str:
    return f"BIG Bingo Jackpot {row.id}, from game {row.number} at {row.hall.name}"


async def pay(tx: Loader, officer: Staff, about: dict[str, int], claimed_at: datetime) -> Step[int]:
    await tx.lock([*tills.locks_for(officer), _lock(about["jackpot_id"])])
    row, till = await _find(tx, _BY_ID(about["jackpot_id"])), await tills.own(tx, officer)
    transaction_id = await posting.reserve_id(tx)

    def decide(plan: Plan) -> int:
        _require_unpaid(row, claimed_at)
        entries = {books.EXPIRED if row.expired_at else books.CLAIMS: -int(row.prize_cents)}
        entries |= tills.payout(plan.settings, officer, till.id, row.prize_cents)
        plan.write(_MARK_PAID(row.id, plan.now, officer.workplace.id))
        _discharge(plan, row, "jackpot-claim", till.use(plan), entries, transaction_id)
        return transaction_id

    return decide


@dataclass(frozen=True)
class Expire(Command[_Row, None]):
    jackpot_id: int

    def locks(self) -> list[Lock]:
        return [_lock(self.jackpot_id)]

    async def load(self, tx: Loader) -> _Row:
        row = await _find(tx, _BY_ID(self.jackpot_id))
        await tx.lock([posting.venue_lock(row.hall.id)])
        return row

    def decide(self, row: _Row, plan: Plan) -> None:
        if row.state != "paid":
            entries = {books.CLAIMS: -row.prize_cents, books.EXPIRED: int(row.prize_cents)}
            _discharge(plan, row, "expiry", row.hall.origin("system", plan.now), entries)
            plan.write(_MARK_EXPIRED(row.id, plan.now))


async def trace(db: Reader, store: Store, typed: str) -> Trace | None:
    if not numbers.is_paper(typed, "jackpot"):
        return None
    row = await _find(db, _BY_SLIP(numbers.digest(store.keys, typed)))
    facts = {
        "Prize": dollars(row.prize_cents),
        "Won": f"Card {row.serial} in game {row.number} at {row.hall.name}",
        "Standing": row.state.title(),
        "Claim before": row.hall.when(row.expires_at),
    }
    title = f"BIG Bingo Jackpot {row.id}"
    return Trace(title, facts, [], f"jackpot:{row.id}", row.round_id, row.account_id, {row.hall.id})


def _lock(jackpot_id: int) -> Lock:
    return locks.exclusive(LockKind.PRIZE, f"jackpot {jackpot_id}")


def _discharge(
    plan: Plan,
    row: _Row,
    kind: str,
    origin: Origin,
    entries: dict[str, int],
    transaction_id: int | None = None,
) -> None:
    once = books.once(row.round_id, f"{books.prize_name(row.serial, row.payment)}:{kind}")
    post(plan, Transaction(kind, origin, entries, NAME, row.round_id, once, id=transaction_id))
    trail.record(plan, kind, origin.actor, origin.venue_id, jackpot_id=row.id, prize_cents=row.prize_cents)
    events.account_changed(plan, row.account_id)


async def _find(db: Reader, named: Read[_Row]) -> _Row:
    if (row := await db.first(named)) is None:
        raise NotFound("unknown-jackpot", "There is no such Jackpot claim. A replaced slip is void.")
    return row


def _require_unpaid(row: _Row, claimed_at: datetime) -> None:
    if row.state == "paid":
        raise Refusal("jackpot-paid", _sentence(row, "paid"))
    if claimed_at >= row.expires_at:
        raise Refusal("jackpot-expired", _sentence(row, "expired"))


def _sentence(row: _Row, state: str) -> str:
    if row.office and row.paid_at:
        return f"This Jackpot was paid at {row.office.name} on {row.office.when(row.paid_at)}."
    ends = row.hall.when(row.expires_at)
    return {
        "won": f"The hall's cashier must record the winner's ID. Claim it before {ends}.",
        "registered": f"A Prize Payout Office pays it against the cashier's slip, before {ends}.",
        "expired": f"This Jackpot expired on {ends}.",
    }[state]


async def _require_winner(tx: Loader, row: _Row, shown: Identity) -> None:
    sentence = (
        "That is not the ID that the hall recorded for the winner. "
        "If it was keyed wrongly or has been renewed, two staff can correct it."
    )
    whose = f"the winner of Jackpot {row.id}"
    match = await identities.matching(tx, _winner(tx.keys, row), shown, whose, sentence, jackpot_id=row.id)
    if refusal := rehearse(tx, match):
        raise refusal


def _winner(keys: Keys, row: _Row) -> Identity:
    return Identity.decrypted(keys, f"jackpot {row.id}", row.identity_box or b"")


def _view(node: Store | Plan, row: _Row) -> Jackpot:
    winner = _winner(node.keys, row) if row.identity_box else None
    return Jackpot(
        row.id,
        row.hall.name,
        row.number,
        row.serial,
        row.prize_cents,
        row.hall.local(row.won_at),
        row.hall.local(row.expires_at),
        row.state,
        winner.name if winner else None,
        node.settings.claim_form,
        document=winner.masked if winner else None,
        account_number=row.account_number,
        sentence=_sentence(row, row.state),
    )
