"""Jackpot claims, at the hall and at the Prize Payout Office."""

from fairhall._internal.games.big import jackpots
from fairhall._internal.games.big.jackpots import Jackpot
from fairhall._internal.web.access import (
    Cashier,
    Once,
    PayoutOfficer,
    TheStore,
)
from fairhall._internal.web.fields import (
    Body,
    IdentityBody,
    Number,
    Page,
    PathId,
    Reference,
    Secret,
    whole,
)
from fairhall._internal.web.routing import api_router

router = api_router("BIG Bingo", "/big")


class JackpotWinner(Reference):
    pin: Secret
    identity: IdentityBody


class Slip(Body):
    control_number: Number


@router.post("/jackpots/lookups")
async def list_big_jackpots(cashier: Cashier, store: TheStore, body: Reference) -> Page[Jackpot]:
    return whole(await jackpots.of_account(store, cashier, body.account))


@router.post("/jackpots/{jackpot_id}/slips", status_code=201)
async def register_big_jackpot(
    cashier: Cashier, retry: Once, store: TheStore, jackpot_id: PathId, body: JackpotWinner
) -> Jackpot:
    """Bind a Jackpot to the winner's ID, and issue the cashier's slip."""
    return await jackpots.register(
        store, retry, cashier, jackpot_id, body.account, body.pin, body.identity.identity
    )


@router.post("/jackpots/checks")
async def check_big_jackpot(_: PayoutOfficer, store: TheStore, body: Slip) -> Jackpot:
    return await jackpots.by_slip(store, body.control_number)
