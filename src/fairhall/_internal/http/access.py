"""Who is calling, and whether they may. A route names its callers by the type of one argument."""

import inspect
import json
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Protocol, get_args, get_origin

from fastapi import Depends, FastAPI, Header, Request, params
from fastapi.requests import HTTPConnection
from fastapi.routing import RouteContext, iter_route_contexts
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.types import Scope

from fairhall._internal.http import arrivals
from fairhall._internal.refusals import Forbidden, Malformed, allows, without_repeats
from fairhall._internal.store.database import Store
from fairhall._internal.store.pipeline.stored_answers import Retry

UNENROLLED = "unenrolled staff"
"""The part of someone whose time to enrol a second factor has run out."""

_KEY = "[A-Za-z0-9_.:-]{8,100}"
KEY_PATTERN = f"^{_KEY}$"
KEY_HEADER_PATTERN = f'^(?:{_KEY}|"{_KEY}")$'
"""The IETF's draft writes the key in quotes."""

_DECODER, _ENCODER = json.JSONDecoder(object_pairs_hook=without_repeats), json.JSONEncoder(sort_keys=True)
_BEARER = HTTPBearer(auto_error=False, description="A staff member's, a device's or a player's token.")


async def _store(connection: HTTPConnection) -> Store:
    store: Store = connection.app.state.store
    return store


TheStore = Annotated[Store, Depends(_store)]


async def _arrived(request: Request) -> float:
    return arrivals.of(request.scope)


Arrived = Annotated[float, Depends(_arrived)]
"""When the whole request had arrived, by `time.monotonic`. It comes before the argument that names the callers."""


async def _token(credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]) -> str:
    return credentials.credentials if credentials else ""


Token = Annotated[str, Depends(_token)]


class Identified(Protocol):
    @property
    def actor(self) -> str: ...

    @property
    def part(self) -> str:
        """The role, the kind of device or the kind of player."""


class Vetted:
    """A caller whose part alone does not settle which routes are open to them."""

    def vet(self, parts: frozenset[str]) -> None:
        """Refuse, unless they may use a route that is open to these parts."""
        raise NotImplementedError


class Only:
    """Lets in the named roles, kinds of device and kinds of player. A supervisor is named with their kind of venue."""

    is_never_shed = False
    """Whether its routes pass the limit on requests in hand."""

    def __init__(self, *parts: str) -> None:
        self.parts = frozenset(parts)

    def connections(self, store: Store) -> Store:
        """Those on which the caller is looked up."""
        return store

    async def __call__(self, request: Request, token: Token) -> Identified:
        caller = await self.admit(request.scope, token)
        request.state.actor = caller.actor
        return caller

    async def identify(self, scope: Scope, token: str) -> Identified:
        state = scope["app"].state
        caller: Identified = await state.identify(self.connections(state.store), token)
        state.rate_limit.count(caller.actor)
        return caller

    async def admit(self, scope: Scope, token: str) -> Identified:
        caller = await self.identify(scope, token)
        _require(caller, self.parts)
        return caller


def _require(caller: Identified, parts: frozenset[str]) -> None:
    if caller.part not in parts:
        if caller.part == UNENROLLED:
            raise Forbidden("enrol-first", "Enrol a second factor before you do anything else.")
        raise Forbidden("not-allowed", f"The {caller.part} may not do this.")
    if isinstance(caller, Vetted):
        caller.vet(parts)


def admit_anyone(scope: Scope) -> str:
    address = scope["client"][0] if scope.get("client") else "unknown"
    scope["app"].state.rate_limit.count(address)
    return address


async def _public(request: Request) -> str:
    return admit_anyone(request.scope)


Address = Annotated[str, Depends(_public)]
"""The route is open to anyone."""


async def _retry(
    request: Request,
    key: Annotated[
        str,
        Header(
            alias="Idempotency-Key",
            pattern=KEY_HEADER_PATTERN,
            description="Chosen at random for each request, and sent again unchanged with every repeat of it. "
            "In double quotes it is the same key.",
        ),
    ],
) -> Retry:
    sent = read_json(await request.body())
    return retry_of(request.app.state.store, request.state.actor, key, request.url.path, sent)


def read_json(body: bytes) -> object:
    try:
        encoding = "utf-8" if body[:2] == b'{"' else json.detect_encoding(body)
        return _DECODER.decode(body.decode(encoding, "surrogatepass"))
    except (ValueError, RecursionError):
        raise Malformed("malformed", "The body is not JSON.") from None


def retry_of(store: Store, actor: str, key: str, path: str, sent: object) -> Retry:
    return Retry(
        actor=actor,
        key=key.strip('"'),
        route=path,
        fingerprint=store.keys.digest("request", _ENCODER.encode(sent)),
    )


Once = Annotated[Retry, Depends(_retry)]
"""Comes after the argument that names the callers."""


def deny_by_default(app: FastAPI, prefix: str) -> None:
    """Note who may call each route, and refuse to start with one that does not say."""
    app.state.callers = {}
    for route in iter_route_contexts(app.routes):
        if route.path and route.path.startswith(prefix) and route.methods:
            if not (parts := frozenset(callers(route))):
                raise RuntimeError(f"{route.path} does not say who may call it.")
            app.state.callers |= {
                f"{verb} {route.path.removeprefix(prefix)}": parts for verb in route.methods
            }


def open_to(caller: Identified, app: FastAPI) -> list[str]:
    """The guarded routes that would let this caller in, by the check that they make themselves."""
    return sorted(name for name, parts in app.state.callers.items() if allows(_require, caller, parts))


def callers(route: RouteContext) -> list[str]:
    guards = _guards(route.endpoint) if route.endpoint else ()
    return sorted({str(part) for guard in guards for part in (guard.parts if guard else ["anyone"])})


def is_never_shed(endpoint: Callable[..., Any]) -> bool:
    return any(guard and guard.is_never_shed for guard in _guards(endpoint))


def _guards(call: Callable[..., Any]) -> Iterator[Only | None]:
    """Those among its arguments, and theirs. None lets anyone in."""
    if call is _public:
        yield None
    elif isinstance(call, Only):
        yield call
    else:
        for parameter in inspect.signature(call).parameters.values():
            if needed := dependency_of(parameter.annotation):
                yield from _guards(needed)


def dependency_of(hint: Any) -> Any:
    """What gives its value to an argument of this type, or None."""
    notes = get_args(hint)[1:] if get_origin(hint) is Annotated else ()
    return next((note.dependency for note in notes if isinstance(note, params.Depends)), None)
