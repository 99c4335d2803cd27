"""Signing in and out: staff, devices and players."""

from dataclasses import dataclass

from fairhall._internal.accounts import seats, web_players
from fairhall._internal.ledger import chart, reading
from fairhall._internal.office import setup
from fairhall._internal.venues import devices, logins, staff
from fairhall._internal.venues.devices import Device
from fairhall._internal.venues.staff import Staff
from fairhall._internal.web.access import Address, AnyDevice, AnyPlayer, AnyStaff, Terminal, TheStore, Token
from fairhall._internal.web.fields import (
    Body,
    Cursor,
    Day,
    Limit,
    LoginBody,
    Name,
    Number,
    Page,
    Secret,
    page,
)
from fairhall._internal.web.routing import api_router

router = api_router("Signing in")


@dataclass(frozen=True)
class SetupState:
    needed: bool


class FirstAdministrator(LoginBody):
    code: Secret
    name: Name


class Registration(LoginBody):
    name: Name
    born_on: Day


class PasswordChange(Body):
    old_password: Secret
    new_password: Secret


class PairingRequest(Body):
    code: Number


class PlayerLogin(Body):
    account: Number
    pin: Secret


@router.get("/setup")
async def read_setup(_: Address, store: TheStore) -> SetupState:
    return SetupState(needed=not await staff.any_exist(store.pool))


@router.post("/setup", status_code=201)
async def set_up(address: Address, store: TheStore, body: FirstAdministrator) -> logins.StaffSession:
    """Make the first administrator, with the code that the server printed."""
    return await setup.first_administrator(store, body.code, body.name, body.login, address)


@router.post("/staff-session", status_code=201)
async def sign_staff_in(address: Address, store: TheStore, body: LoginBody) -> logins.StaffSession:
    return await logins.sign_in(store, body.login, address)


@router.get("/staff-session")
async def read_staff_session(member: AnyStaff) -> Staff:
    return member


@router.delete("/staff-session", status_code=204)
async def sign_staff_out(_: AnyStaff, store: TheStore, token: Token) -> None:
    await logins.sign_out(store, token)


@router.put("/staff-session/password", status_code=204)
async def change_own_password(member: AnyStaff, store: TheStore, body: PasswordChange) -> None:
    """This signs the person out everywhere."""
    await logins.change_password(store, member, body.old_password, body.new_password)


@router.post("/device-session", status_code=201)
async def pair_device(address: Address, store: TheStore, body: PairingRequest) -> devices.Pairing:
    return await devices.pair(store, body.code, address)


@router.get("/device-session")
async def read_device_session(device: AnyDevice) -> Device:
    return device


@router.post("/player-session", status_code=201)
async def sign_player_in(terminal: Terminal, store: TheStore, body: PlayerLogin) -> seats.PlayerSession:
    """This signs the account out of any other terminal."""
    return await seats.sign_in(store, terminal, body.account, body.pin)


@router.post("/web-players", status_code=201)
async def register_web_player(address: Address, store: TheStore, body: Registration) -> seats.PlayerSession:
    """Open a web account and sign in to it. It is funded at a counter, which checks ID."""
    return await web_players.register(store, body.login, web_players.Holder(body.name, body.born_on), address)


@router.post("/web-session", status_code=201)
async def sign_web_player_in(address: Address, store: TheStore, body: LoginBody) -> seats.PlayerSession:
    """This signs the account out of any other browser."""
    return await web_players.sign_in(store, body.login, address)


@router.get("/player-session/statement")
async def read_own_statement(
    seat: AnyPlayer, store: TheStore, cursor: Cursor = 0, limit: Limit = 50
) -> Page[reading.Line]:
    lines = await reading.statement(
        store.pool, chart.player(seat.account_id), seat.venue.zone, cursor, limit + 1
    )
    return page(lines, limit, lambda line: line.line)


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
