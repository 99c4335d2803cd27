"""The first administrator."""

from dataclasses import dataclass

from fairhall._internal.http.access import Address, TheStore
from fairhall._internal.http.fields import Name, Secret
from fairhall._internal.http.routing import api_router
from fairhall._internal.office import setup
from fairhall._internal.staff import logins, members
from fairhall._internal.staff.fields import LoginBody

router = api_router("Signing in")


@dataclass(frozen=True)
class SetupState:
    needed: bool


class FirstAdministrator(LoginBody):
    code: Secret
    name: Name


@router.get("/setup")
async def read_setup(_: Address, store: TheStore) -> SetupState:
    return SetupState(needed=not await members.any_exist(store.pool))


@router.post("/setup", status_code=201)
async def set_up(address: Address, store: TheStore, body: FirstAdministrator) -> logins.StaffSession:
    """Make the first administrator, with the code that the server printed."""
    return await setup.first_administrator(store, body.code, body.name, body.login, address)
