"""The founders of a new installation."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from fairhall._internal.http.access import Address, TheStore
from fairhall._internal.http.fields import Name, Secret
from fairhall._internal.http.routing import api_router
from fairhall._internal.office.setup import setup
from fairhall._internal.staff import logins, members
from fairhall._internal.staff.appointments import Recruit
from fairhall._internal.staff.callers import Administrator
from fairhall._internal.staff.fields import LoginBody
from fairhall._internal.staff.members import Role

router = api_router("Signing in")


@dataclass(frozen=True)
class SetupState:
    needed: bool


@dataclass(frozen=True)
class Installation:
    key_file: str


class Founder(LoginBody):
    name: Name
    role: Literal["administrator", "auditor"] = "administrator"


class FirstAdministrator(LoginBody):
    code: Secret
    name: Name
    others: Annotated[list[Founder], Field(max_length=4)] = Field(
        [],
        description="The other founders. With none, a second administrator can be confirmed only with the key file.",
    )


@router.get("/setup")
async def read_setup(_: Address, store: TheStore) -> SetupState:
    return SetupState(needed=not await members.any_exist(store.pool))


@router.post("/setup", status_code=201)
async def set_up(address: Address, store: TheStore, body: FirstAdministrator) -> logins.StaffSession:
    """Make the founders, with the code that the server printed. They are confirmed, and must enrol second factors."""
    founders = [(Recruit(body.username, body.name, Role.ADMINISTRATOR, None), body.password)]
    founders += [(Recruit(one.username, one.name, Role(one.role), None), one.password) for one in body.others]
    return await setup.found(store, body.code, founders, address)


@router.get("/installation")
async def read_installation(_: Administrator, store: TheStore) -> Installation:
    return Installation(key_file=str(store.settings.key_path.absolute()))
