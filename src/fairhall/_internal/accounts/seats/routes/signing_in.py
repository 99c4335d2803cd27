"""Signing players in and out."""

from fairhall._internal.accounts.callers import AnyPlayer
from fairhall._internal.accounts.seats import seats, web_players
from fairhall._internal.http.access import Address, TheStore
from fairhall._internal.http.fields import Body, Day, Name, Number, Paged, Secret
from fairhall._internal.http.routing import api_router
from fairhall._internal.ledger import chart, reading
from fairhall._internal.paging import Page
from fairhall._internal.people.identities import Holder
from fairhall._internal.staff.callers import Terminal
from fairhall._internal.staff.fields import LoginBody

router = api_router("Signing in")


class Registration(LoginBody):
    name: Name
    born_on: Day


class PlayerLogin(Body):
    account: Number
    pin: Secret


@router.post("/player-session", status_code=201)
async def sign_player_in(terminal: Terminal, store: TheStore, body: PlayerLogin) -> seats.PlayerSession:
    """This signs the account out of any other terminal."""
    return await seats.sign_in(store, terminal, body.account, body.pin)


@router.post("/web-players", status_code=201)
async def register_web_player(address: Address, store: TheStore, body: Registration) -> seats.PlayerSession:
    """Open a web account and sign in to it. It is funded at a counter, which checks ID."""
    return await web_players.register(store, body.login, Holder(body.name, body.born_on), address)


@router.post("/web-session", status_code=201)
async def sign_web_player_in(address: Address, store: TheStore, body: LoginBody) -> seats.PlayerSession:
    """This signs the account out of any other browser."""
    return await web_players.sign_in(store, body.login, address)


@router.get("/player-session/statement")
async def read_own_statement(seat: AnyPlayer, store: TheStore, paging: Paged) -> Page[reading.Line]:
    lines = await reading.statement(
        store.pool, chart.player(seat.account_id), seat.venue.zone, paging.before, paging.rows
    )
    return paging.page(lines, lambda line: line.line)


@router.get("/player-session")
async def read_player_session(seat: AnyPlayer, store: TheStore) -> seats.Player:
    return await seats.player(store.pool, store.settings, seat)


@router.put("/player-session/activity", status_code=204)
async def stay_signed_in(seat: AnyPlayer, store: TheStore) -> None:
    """Playing counts as activity, and reading does not."""
    await seats.stay(store, seat)


@router.delete("/player-session", status_code=204)
async def sign_player_out(seat: AnyPlayer, store: TheStore) -> None:
    await seats.sign_out(store, seat)
