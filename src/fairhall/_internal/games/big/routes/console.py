"""The caller's console and the supervisor's dispute replay."""

from dataclasses import dataclass

from fairhall._internal.accounts import numbers
from fairhall._internal.accounts.fields import Reference
from fairhall._internal.games.big import disputes
from fairhall._internal.games.big.commands import console
from fairhall._internal.games.big.routes.fields import Pace
from fairhall._internal.http.access import TheStore
from fairhall._internal.http.fields import Body, Flag, Id, PathId, Reason
from fairhall._internal.http.routing import api_router
from fairhall._internal.paging import Page, whole
from fairhall._internal.staff.callers import BingoCaller, HallSupervisor
from fairhall._internal.staff.fields import Seconded

router = api_router("BIG Bingo", "/big")


class PaceChange(Body):
    call_seconds: Pace


class HoldChange(Body):
    held: Flag


class Void(Seconded):
    reason: Reason


class Dispute(Reference):
    game_number: Id | None = None


@dataclass(frozen=True)
class Verdict:
    """The serials of the account's cards that have an open pattern. With none, the claim is false."""

    claimed: list[int]


@router.post("/games", status_code=204)
async def open_big_sales(caller: BingoCaller, store: TheStore) -> None:
    await console.carry_out(store, console.OpenSales(caller))


@router.post("/games/{game_id}/start", status_code=204)
async def start_big_game(caller: BingoCaller, store: TheStore, game_id: PathId) -> None:
    await console.carry_out(store, console.Start(caller, game_id))


@router.put("/games/{game_id}/pace", status_code=204)
async def set_big_pace(caller: BingoCaller, store: TheStore, game_id: PathId, body: PaceChange) -> None:
    await console.carry_out(store, console.SetPace(caller, game_id, body.call_seconds))


@router.put("/games/{game_id}/hold", status_code=204)
async def hold_big_game(caller: BingoCaller, store: TheStore, game_id: PathId, body: HoldChange) -> None:
    await console.carry_out(store, console.Hold(caller, game_id, body.held))


@router.get("/games/{game_id}/players")
async def list_big_players(caller: BingoCaller, store: TheStore, game_id: PathId) -> Page[console.Entrant]:
    return whole(await console.entrants(store.pool, store, caller.workplace.id, game_id))


@router.post("/games/{game_id}/spoken-claims")
async def enter_big_spoken_claim(
    caller: BingoCaller, store: TheStore, game_id: PathId, body: Reference
) -> Verdict:
    account_number = numbers.read(body.account, numbers.ACCOUNT_DIGITS)
    return Verdict(await console.carry_out(store, console.SpokenClaim(caller, game_id, account_number)))


@router.post("/games/{game_id}/void", status_code=204)
async def void_big_game(caller: BingoCaller, store: TheStore, game_id: PathId, body: Void) -> None:
    """A game can be voided only once, so a repeat refunds nothing more."""
    await console.void(store, caller, game_id, body.reason, body.offered)


@router.post("/disputes")
async def replay_big_game(supervisor: HallSupervisor, store: TheStore, body: Dispute) -> disputes.Replay:
    """One player's game, with the time of every call and mark. With no number, their latest."""
    return await disputes.replay(store, supervisor, body.account, body.game_number)
