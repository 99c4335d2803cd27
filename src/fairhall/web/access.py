"""Who is calling, and whether they may. A route names its callers by the type of one argument."""

import json
from typing import Annotated, Any, get_args

from fastapi import Depends, FastAPI, Header, Request
from fastapi.dependencies.models import Dependant
from fastapi.requests import HTTPConnection
from fastapi.routing import iter_route_contexts
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from fairhall.accounts import seats
from fairhall.accounts.seats import Seat
from fairhall.refusals import Forbidden, Malformed, Unidentified, without_repeats
from fairhall.store.database import Store
from fairhall.store.retries import Retry
from fairhall.venues import devices, logins
from fairhall.venues.devices import Device, DeviceKind
from fairhall.venues.staff import Role, Staff

Caller = Staff | Device | Seat

KEY_PATTERN = r"^[A-Za-z0-9_.:-]{8,100}$"

_BEARER = HTTPBearer(auto_error=False, description="A staff member's, a device's or a player's token.")


async def _store(connection: HTTPConnection) -> Store:
    store: Store = connection.app.state.store
    return store


TheStore = Annotated[Store, Depends(_store)]


async def _token(credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]) -> str:
    return credentials.credentials if credentials else ""


Token = Annotated[str, Depends(_token)]


async def identify(store: Store, token: str) -> Caller:
    if token.startswith(seats.TOKEN_PREFIX):
        return await seats.identify(store, token)
    if token.startswith(logins.TOKEN_PREFIX):
        return await logins.identify(store, token)
    if token.startswith(devices.TOKEN_PREFIX):
        return await devices.identify(store, token)
    raise Unidentified("no-token", "Sign in, and send the token as Authorization: Bearer.")


def _part(caller: Caller) -> str:
    if isinstance(caller, Staff):
        return f"{caller.workplace.kind} supervisor" if caller.role is Role.SUPERVISOR else caller.role
    if isinstance(caller, Device):
        return caller.kind
    return "web player" if caller.venue.kind == "web" else "player"


class _Only:
    """Lets in the named roles, kinds of device and kinds of player. A supervisor is named with their kind of venue."""

    def __init__(self, *parts: str) -> None:
        self.parts = frozenset(parts)

    async def __call__(self, request: Request, token: Token) -> Caller:
        caller = await identify(request.app.state.store, token)
        request.app.state.rate_limit.count(caller.actor)
        if _part(caller) not in self.parts:
            raise Forbidden("not-allowed", f"The {_part(caller)} may not do this.")
        request.state.actor = caller.actor
        return caller


async def _public(request: Request) -> str:
    address = request.client.host if request.client else "unknown"
    request.app.state.rate_limit.count(address)
    return address


Address = Annotated[str, Depends(_public)]
"""The route is open to anyone."""

_AT_HALL = (Role.CASHIER, "hall supervisor")
_AT_RETAILER = (Role.CLERK, "retailer supervisor")
_AT_PAYOUT_OFFICE = (Role.PAYOUT_OFFICER, "payout-office supervisor")
_AT_COUNTER = (*_AT_HALL, *_AT_RETAILER, *_AT_PAYOUT_OFFICE)
_SUPERVISORS = ("hall supervisor", "retailer supervisor", "payout-office supervisor")

AnyStaff = Annotated[Staff, Depends(_Only(*Role, *_AT_COUNTER))]
Cashier = Annotated[Staff, Depends(_Only(*_AT_HALL))]
HallSupervisor = Annotated[Staff, Depends(_Only("hall supervisor"))]
BingoCaller = Annotated[Staff, Depends(_Only(Role.CALLER, "hall supervisor"))]
InHall = Annotated[Caller, Depends(_Only(Role.CALLER, "hall supervisor", "hall-display", "player"))]
PayoutOfficer = Annotated[Staff, Depends(_Only(*_AT_PAYOUT_OFFICE))]
Clerk = Annotated[Staff, Depends(_Only(*_AT_RETAILER))]
PrizePayer = Annotated[Staff, Depends(_Only(*_AT_RETAILER, *_AT_PAYOUT_OFFICE))]
CashHandler = Annotated[Staff, Depends(_Only(*_AT_COUNTER))]
CounterOrAdministrator = Annotated[Staff, Depends(_Only(*_AT_COUNTER, Role.ADMINISTRATOR))]
Administrator = Annotated[Staff, Depends(_Only(Role.ADMINISTRATOR))]
Overseer = Annotated[Staff, Depends(_Only(Role.ADMINISTRATOR, Role.AUDITOR))]
Manager = Annotated[Staff, Depends(_Only(*_SUPERVISORS, Role.ADMINISTRATOR))]
"""A supervisor reaches their own venue, and an administrator all of them."""
Bookkeeper = Annotated[Staff, Depends(_Only(*_SUPERVISORS, Role.ADMINISTRATOR, Role.AUDITOR))]
TillReader = Annotated[Staff, Depends(_Only(*_AT_COUNTER, Role.ADMINISTRATOR, Role.AUDITOR))]
ClaimApprover = Annotated[Staff, Depends(_Only("payout-office supervisor", Role.ADMINISTRATOR))]
ClaimReader = Annotated[Staff, Depends(_Only(*_AT_PAYOUT_OFFICE, Role.ADMINISTRATOR, Role.AUDITOR))]
AnyDevice = Annotated[Device, Depends(_Only(*get_args(DeviceKind)))]
Terminal = Annotated[Device, Depends(_Only("terminal"))]
Kiosk = Annotated[Device, Depends(_Only("kiosk"))]
AnyPlayer = Annotated[Seat, Depends(_Only("player", "web player"))]
Seated = Annotated[Seat, Depends(_Only("player"))]
WebPlayer = Annotated[Seat, Depends(_Only("web player"))]
TicketPrinter = Annotated[Staff | Device, Depends(_Only(*_AT_RETAILER, "kiosk"))]
CodeShower = Annotated[Caller, Depends(_Only(*_AT_RETAILER, "kiosk", "player"))]
TicketSeller = Annotated[Caller, Depends(_Only(*_AT_RETAILER, "kiosk", "web player"))]
MoneyMover = Annotated[
    Caller, Depends(_Only(*_AT_COUNTER, Role.ADMINISTRATOR, "kiosk", "player", "web player"))
]


async def _retry(
    request: Request,
    key: Annotated[
        str,
        Header(
            alias="Idempotency-Key",
            pattern=KEY_PATTERN,
            description="Chosen at random for each request, and sent again unchanged with every repeat of it.",
        ),
    ],
) -> Retry:
    try:
        asked = json.dumps(
            json.loads(await request.body(), object_pairs_hook=without_repeats), sort_keys=True
        )
    except (ValueError, RecursionError):
        raise Malformed("malformed", "The body is not JSON.") from None
    fingerprint = request.app.state.store.keys.digest("request", asked)
    return Retry(request.state.actor, key, request.url.path, fingerprint)


Once = Annotated[Retry, Depends(_retry)]
"""Comes after the argument that names the callers."""


def deny_by_default(app: FastAPI, prefix: str) -> None:
    """Refuse to start with a route that does not say who may call it."""
    for route in iter_route_contexts(app.routes):
        if (route.path or "").startswith(prefix) and route.methods and not _guarded(route.dependant):
            raise RuntimeError(f"{route.path} does not say who may call it.")


def _guarded(dependant: Dependant) -> bool:
    call: Any = dependant.call
    return call is _public or isinstance(call, _Only) or any(map(_guarded, dependant.dependencies))
