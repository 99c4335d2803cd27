"""Binding a Jackpot to its winner's ID, issuing the cashier's slip, and correcting that ID."""

from dataclasses import dataclass, replace
from typing import Any

from fairhall._internal.accounts import numbers, overrides, pins
from fairhall._internal.accounts.overrides import Grounds, Override
from fairhall._internal.games.big.jackpots import claim_rows
from fairhall._internal.games.big.jackpots.claim_rows import ClaimRow, Jackpot
from fairhall._internal.people import exclusions, identification, identities
from fairhall._internal.people.identities import Identity, WrongIdentity
from fairhall._internal.people.noted_refusals import noting
from fairhall._internal.refusals import Refusal
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import events, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan, Step, run
from fairhall._internal.store.pipeline.idempotency import repeatable
from fairhall._internal.store.pipeline.stored_answers import Retry
from fairhall._internal.store.sql import Query, Read, Write

_LODGED_CLAIM = Query[int, Any]("SELECT id FROM prize_claims WHERE about = $1 AND state <> 'declined'")
_RECORD_WINNER = Write[int, bytes](
    "UPDATE big_jackpots SET state = 'registered', identity_box = $2 WHERE id = $1"
)
_SET_SLIP = Write[int, bytes]("UPDATE big_jackpots SET control_digest = $2 WHERE id = $1")


@repeatable
async def register(
    store: Store, retry: Retry, cashier: Staff, jackpot_id: int, typed: str, pin: str, winner: Identity
) -> Jackpot:
    presented = await pins.at_counter(store, cashier, typed, pin)
    await identification.identify_alone(store, cashier, presented.id, winner)
    async with noting(store, cashier):
        return await run(store, _Register(cashier, jackpot_id, presented.id, winner), retry)


@dataclass(frozen=True)
class _Register(Command[tuple[ClaimRow, list[Step[None]]], Jackpot]):
    """Doing it again, for the same ID only, replaces a lost slip."""

    cashier: Staff
    jackpot_id: int
    account_id: int
    winner: Identity

    def locks(self) -> list[Lock]:
        return [claim_rows.lock(self.jackpot_id)]

    async def load(self, tx: Loader) -> tuple[ClaimRow, list[Step[None]]]:
        row = await claim_rows.find(tx, claim_rows.BY_ID_AND_ACCOUNT(self.jackpot_id, self.account_id))
        title = claim_rows.title(row)
        return row, [
            await claim_rows.check_claimant(tx, row, self.winner),
            await exclusions.check_claim(tx, self.winner, title, row.won_at, jackpot_id=row.id),
        ]

    def decide(self, state: tuple[ClaimRow, list[Step[None]]], plan: Plan) -> Jackpot:
        row, checks = state
        for check in checks:
            check(plan)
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
        named = claim_rows.BY_ID_AND_ACCOUNT(jackpot_id, account_id)
    else:
        account_id, named = None, claim_rows.BY_ID_AND_SLIP(jackpot_id, numbers.digest(store.keys, typed))
    grounds = await overrides.prepare(
        store, member, "correct-identity", f"jackpot {jackpot_id}", override, account_id
    )
    async with noting(store, member):
        return await run(store, _CorrectIdentity(grounds, jackpot_id, named), retry)


@dataclass(frozen=True)
class _CorrectIdentity(Command[tuple[ClaimRow, int | None], Jackpot]):
    """For an ID that was keyed wrongly or has been renewed.

    The hall has the winner's PIN, so it may change anything, and it issues a new slip. A Prize Payout Office has only
    the slip, which could have been stolen, so there the name or the number must stay as it is.
    """

    grounds: Grounds
    jackpot_id: int
    named: Read[ClaimRow]

    def locks(self) -> list[Lock]:
        return [*self.grounds.pair.locks(), claim_rows.lock(self.jackpot_id)]

    async def load(self, tx: Loader) -> tuple[ClaimRow, int | None]:
        await self.grounds.pair.require_unused(tx)
        return await claim_rows.find(tx, self.named), await tx.first(
            _LODGED_CLAIM({"jackpot_id": self.jackpot_id})
        )

    def decide(self, state: tuple[ClaimRow, int | None], plan: Plan) -> Jackpot:
        (row, claim), shown = state, self.grounds.identity
        claim_rows.require_unpaid(row, plan.now)
        identities.require_adult(plan, shown)
        claim_rows.require_registered(row)
        if claim:
            raise Refusal(
                "already-lodged", f"Claim {claim} is lodged on the ID that is recorded. Decline it first."
            )
        at_the_hall = self.grounds.pair.first.workplace.kind == "hall"
        differences = claim_rows.recorded_winner(plan.keys, row).differences(shown)
        if not at_the_hall and {"name", "number"} <= set(differences):
            sentence = "Neither the name nor the number is the one recorded. Only the hall can change both."
            raise WrongIdentity(sentence, differences, jackpot_id=row.id)
        row = _record_winner(plan, row, shown)
        overrides.record(plan, self.grounds, jackpot_id=row.id, changed=differences)
        return _new_slip(plan, row) if at_the_hall else claim_rows.view(plan, row)


def _record_winner(plan: Plan, row: ClaimRow, winner: Identity) -> ClaimRow:
    box = winner.encrypted(plan.keys, f"jackpot {row.id}")
    plan.write(_RECORD_WINNER(row.id, box))
    events.account_changed(plan, row.account_id)  # Its terminal keeps the Jackpot in view.
    return row._replace(state="registered", identity_box=box)


def _new_slip(plan: Plan, row: ClaimRow) -> Jackpot:
    control_number = numbers.new_control_number("jackpot")
    plan.write(_SET_SLIP(row.id, numbers.digest_new(plan.keys, control_number)))
    return replace(
        claim_rows.view(plan, row), control_number=control_number, barcode=numbers.bars(control_number)
    )
