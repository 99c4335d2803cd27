"""Jackpot claims, at the hall and at the Prize Payout Office."""

from fairhall._internal.accounts.callers import Seated
from fairhall._internal.accounts.fields import OverrideBody, Reference
from fairhall._internal.games.big.jackpots import lookups, registering
from fairhall._internal.games.big.jackpots.claim_rows import Jackpot
from fairhall._internal.http.access import Once, TheStore
from fairhall._internal.http.fields import Body, Number, PathId, Secret
from fairhall._internal.http.routing import api_router
from fairhall._internal.paging import Page, whole
from fairhall._internal.people.fields import IdentityBody
from fairhall._internal.staff.callers import Cashier, JackpotHandler, PayoutOfficer

router = api_router("BIG Bingo", "/big")


class JackpotWinner(Reference):
    pin: Secret
    identity: IdentityBody


class IdentityCorrection(OverrideBody):
    """`identity` is the right ID. A hall gives the account and its `pin`, and the Payout Office the slip."""

    paper: Number
    pin: Secret | None = None


class Slip(Body):
    control_number: Number


@router.post("/jackpots/lookups")
async def list_big_jackpots(cashier: Cashier, store: TheStore, body: Reference) -> Page[Jackpot]:
    """`account` may also be the control number on a Jackpot's cashier's slip."""
    return whole(await lookups.at_hall(store, cashier, body.account))


@router.get("/jackpots")
async def list_own_big_jackpots(seat: Seated, store: TheStore) -> Page[Jackpot]:
    """This account's Jackpots that were too large to credit."""
    return whole(await lookups.of_account(store, seat.account_id))


@router.post("/jackpots/{jackpot_id}/identity-corrections", status_code=201)
async def correct_big_jackpot_identity(
    member: JackpotHandler, retry: Once, store: TheStore, jackpot_id: PathId, body: IdentityCorrection
) -> Jackpot:
    """It takes two staff. At the hall it also replaces the slip."""
    return await registering.correct_identity(
        store, retry, member, jackpot_id, body.paper, body.pin, body.override
    )


@router.post("/jackpots/{jackpot_id}/slips", status_code=201)
async def register_big_jackpot(
    cashier: Cashier, retry: Once, store: TheStore, jackpot_id: PathId, body: JackpotWinner
) -> Jackpot:
    """Bind a Jackpot to the winner's ID, and issue the cashier's slip."""
    return await registering.register(
        store, retry, cashier, jackpot_id, body.account, body.pin, body.identity.identity
    )


@router.post("/jackpots/checks")
async def check_big_jackpot(_: PayoutOfficer, store: TheStore, body: Slip) -> Jackpot:
    return await lookups.by_slip(store, body.control_number)
