"""Signing staff in and out, and pairing devices."""

from fairhall._internal.http.access import Address, TheStore, Token
from fairhall._internal.http.fields import Body, Number, Secret
from fairhall._internal.http.routing import api_router
from fairhall._internal.venues import devices, logins
from fairhall._internal.venues.callers import AnyDevice, AnyStaff
from fairhall._internal.venues.devices import Device
from fairhall._internal.venues.fields import LoginBody
from fairhall._internal.venues.staff import Staff

router = api_router("Signing in")


class PasswordChange(Body):
    old_password: Secret
    new_password: Secret


class PairingRequest(Body):
    code: Number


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
