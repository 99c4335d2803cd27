"""A claim at a Prize Payout Office: lodged with ID, its form signed, approved by a second person, and paid."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from fairhall._internal.accounts import identities, numbers
from fairhall._internal.accounts.identities import Identity
from fairhall._internal.games import GAMES
from fairhall._internal.money import round_cash
from fairhall._internal.refusals import Malformed, NotFound, Refusal
from fairhall._internal.store import clock, trail
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.receipts import Retry
from fairhall._internal.store.retries import repeatable
from fairhall._internal.venues import logins, staff
from fairhall._internal.venues.staff import Staff
from fairhall._internal.venues.venues import Venue

State = Literal["lodged", "signed", "approved", "declined", "paid"]

_PAPERS = {name: paper for name, game in GAMES.items() if (paper := game.accounting.paper)}
_SELECT = """SELECT p.*, v AS office, (SELECT name FROM staff WHERE id = lodged_by) AS lodger,
                    (SELECT name FROM staff WHERE id = decided_by) AS decider,
                    (SELECT name FROM staff WHERE id = paid_by) AS payer
             FROM prize_claims p JOIN venues v ON v.id = venue_id WHERE ($1::bigint IS NULL OR venue_id = $1) AND"""
_WAITS_FOR: dict[State, str] = {
    "lodged": "waits for its signed form",
    "signed": "waits for approval",
    "approved": "has been approved, and waits to be paid",
    "declined": "was declined",
    "paid": "has been paid",
}


@dataclass(frozen=True)
class PrizeClaim:
    id: int
    office: str
    title: str
    prize_cents: int
    cash_cents: int
    claimant: str
    document: str
    """The kind of ID, and the end of its number."""
    claim_form: str
    state: State
    lodged_by: str
    lodged_at: datetime
    decided_by: str | None
    note: str | None
    transaction_id: int | None
    paid_by: str | None = None
    paid_at: datetime | None = None


@repeatable
async def lodge(store: Store, retry: Retry, officer: Staff, typed: str, claimant: Identity) -> PrizeClaim:
    digits, digest = numbers.read(typed, numbers.CONTROL_DIGITS), numbers.digest(store.keys, typed)
    game = next((name for name, paper in _PAPERS.items() if paper.first_digit == digits[0]), None)
    if game is None:
        raise Malformed("wrong-paper", "A claim is made on a winning ticket or a Jackpot's cashier's slip.")
    async with identities.noting_wrong_ones(store.pool, officer), store.transaction() as tx:
        title, cents, about = await _PAPERS[game].examine(tx, store, digest, claimant)
        # The claim is on the prize, whose slip may have been replaced since.
        if earlier := await tx.fetchval(
            "SELECT id FROM prize_claims WHERE about = $1 AND state <> 'declined'", about
        ):
            raise Refusal(
                "already-lodged", f"Claim {earlier} is already lodged for this prize. It is in the queue."
            )
        claim_id = await tx.fetchval(
            """INSERT INTO prize_claims (venue_id, game, control_digest, title, prize_cents, identity_box, claim_form,
                   lodged_by, lodged_at, about)
               VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING RETURNING id""",
            officer.venue_id,
            game,
            digest,
            title,
            cents,
            claimant.boxed(store.keys, f"payout {digest.hex()}"),
            store.settings.claim_form,
            officer.id,
            await clock.now(tx),
            about,
        )
        if claim_id is None:
            raise Refusal(
                "already-lodged", "A claim has already been lodged on this paper. It is in the queue."
            )
        return await keep(tx, store.keys, retry, await _moved_on(tx, store, officer, claim_id))


async def receive_form(store: Store, officer: Staff, claim_id: int) -> PrizeClaim:
    async with store.transaction() as tx:
        if (row := await _lock(tx, officer, claim_id, "lodged", "signed"))["state"] == "signed":
            return _view(store, row)
        await tx.execute("UPDATE prize_claims SET state = 'signed' WHERE id = $1", claim_id)
        return await _moved_on(tx, store, officer, claim_id)


async def decide(store: Store, second: Staff, claim_id: int, approved: bool, note: str | None) -> PrizeClaim:
    """A claim can be declined at any time before it is paid. Its paper can then be lodged again."""
    if not (approved or note):
        raise Malformed("reason-needed", "Say why the claim is declined.")
    async with store.transaction() as tx:
        row = await _lock(tx, second, claim_id, "signed", *(() if approved else ("lodged", "approved")))
        logins.require_senior_second(await staff.get(tx, row["lodged_by"]), second, row["venue_id"])
        await tx.execute(
            "UPDATE prize_claims SET state = $2, decided_by = $3, note = $4 WHERE id = $1",
            claim_id,
            "approved" if approved else "declined",
            second.id,
            note,
        )
        return await _moved_on(tx, store, second, claim_id)


@repeatable
async def pay(store: Store, retry: Retry, officer: Staff, claim_id: int) -> PrizeClaim:
    async with store.transaction() as tx:
        row = await _lock(tx, officer, claim_id, "approved")
        posted = await _PAPERS[row["game"]].pay(tx, store, officer, row["about"], row["lodged_at"])
        await tx.execute(
            """UPDATE prize_claims SET state = 'paid', paid_by = $2, paid_at = steady_clock(), transaction_id = $3
               WHERE id = $1""",
            claim_id,
            officer.id,
            posted,
        )
        return await keep(tx, store.keys, retry, await _moved_on(tx, store, officer, claim_id))


async def listed(
    store: Store, venue_id: int | None, waiting: bool, before: int, limit: int
) -> list[PrizeClaim]:
    rows = await store.pool.fetch(
        f"{_SELECT} (state NOT IN ('paid', 'declined')) = $2 AND p.id < $3 ORDER BY p.id DESC LIMIT $4",
        venue_id,
        waiting,
        before or 2**62,
        limit,
    )
    return [_view(store, row) for row in rows]


def claimant(store: Store, control_digest: bytes, box: bytes) -> Identity:
    return Identity.unboxed(store.keys, f"payout {control_digest.hex()}", box)


async def _find(db: Reader, member: Staff, claim_id: int, lock: str = "") -> Row:
    row = await db.fetchrow(f"{_SELECT} p.id = $2 {lock}", member.venue_id, claim_id)
    if row is None:
        raise NotFound("unknown-claim", f"There is no claim {claim_id} here.")
    return row


async def _lock(tx: Tx, member: Staff, claim_id: int, *states: str) -> Row:
    row = await _find(tx, member, claim_id, "FOR UPDATE OF p")
    if row["state"] not in states:
        raise Refusal(f"claim-{row['state']}", f"Claim {claim_id} {_WAITS_FOR[row['state']]}.")
    return row


async def _moved_on(tx: Tx, store: Store, member: Staff, claim_id: int) -> PrizeClaim:
    row = await _find(tx, member, claim_id)
    details = {
        "claim": claim_id,
        "paper": row["title"],
        "prize_cents": row["prize_cents"],
        "note": row["note"],
    }
    await trail.record(tx, f"claim-{row['state']}", member.actor, row["venue_id"], **details, **row["about"])
    return _view(store, row)


def _view(store: Store, row: Row) -> PrizeClaim:
    office, shown = Venue(**row["office"]), claimant(store, row["control_digest"], row["identity_box"])
    return PrizeClaim(
        row["id"],
        office.name,
        row["title"],
        row["prize_cents"],
        round_cash(row["prize_cents"], store.settings.cash_step_cents),
        shown.name,
        shown.masked,
        row["claim_form"],
        row["state"],
        row["lodger"],
        office.local(row["lodged_at"]),
        row["decider"],
        row["note"],
        row["transaction_id"],
        row["payer"],
        row["paid_at"] and office.local(row["paid_at"]),
    )
