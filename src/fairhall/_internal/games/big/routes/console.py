"""A spoken claim at the caller's console, and the supervisor's dispute replay."""

from dataclasses import dataclass

from fairhall._internal.accounts import numbers
from fairhall._internal.accounts.fields import Reference
from fairhall._internal.games.big.commands.spoken_claims import SpokenClaim
from fairhall._internal.games.big.disputes import Replay
from fairhall._internal.games.big.stored import NAME
from fairhall._internal.hall import console, disputes
from fairhall._internal.hall.routes.fields import Dispute
from fairhall._internal.http.access import TheStore
from fairhall._internal.http.fields import PathId
from fairhall._internal.http.routing import api_router
from fairhall._internal.staff.callers import BingoCaller, HallSupervisor

router = api_router("BIG Bingo", "/big")


@dataclass(frozen=True)
class Verdict:
    """The serials of the account's cards that have an open pattern. With none, the claim is false."""

    claimed: list[int]


@router.post("/games/{game_id}/spoken-claims")
async def enter_big_spoken_claim(
    caller: BingoCaller, store: TheStore, game_id: PathId, body: Reference
) -> Verdict:
    account_number = numbers.read(body.account, numbers.ACCOUNT_DIGITS)
    return Verdict(await console.carry_out(store, SpokenClaim(caller, game_id, account_number)))


@router.post("/disputes")
async def replay_big_game(supervisor: HallSupervisor, store: TheStore, body: Dispute) -> Replay:
    """One player's game, with the time of every call and mark. With no number, their latest."""
    replay: Replay = await disputes.replay(store, NAME, supervisor, body.account, body.game_number)
    return replay
