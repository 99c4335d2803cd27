"""The class of every API route. It uses FastAPI's own hook, `get_route_handler`.

FastAPI works out an endpoint's arguments afresh for each request, which takes longer than a ticket sale does. Most
endpoints take only a caller, the store, a retry key, ids and a body, so for those it is worked out once here. A request
that is not well-formed goes to FastAPI's handler, and so every refusal is worded in one place.
"""

import re
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import TypeAdapter
from starlette.routing import Match
from starlette.types import Scope

from fairhall._internal.http import access
from fairhall._internal.http.fields import Body, PathId
from fairhall._internal.refusals import Malformed

_ID = re.compile(r"[1-9][0-9]{0,14}")
_KEY = re.compile(access.KEY_HEADER_PATTERN)
_NO_MATCH: tuple[Match, Scope] = Match.NONE, {}


class Route(APIRoute):
    @cached_property
    def _fixed_start(self) -> str:
        return self.path.partition("{")[0]

    @cached_property
    def _signature(self) -> "_Signature | None":
        signature = _Signature(self)
        return signature if signature.is_plain else None

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        return super().matches(scope) if self._fixed_start in scope["path"] else _NO_MATCH

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        general = super().get_route_handler()

        async def handle(request: Request) -> Response:
            return (self._signature and await self._signature.answer(request)) or await general(request)

        return handle


class _Signature:
    def __init__(self, route: APIRoute) -> None:
        self._endpoint, self._status = route.endpoint, route.status_code or 200
        hints = get_type_hints(route.endpoint, include_extras=True)
        answer, self._body = hints.pop("return"), hints.pop("body", None)
        self._stores, self._retries, self._ids, self._arrivals = (
            [name for name, hint in hints.items() if hint is kind]
            for kind in (access.TheStore, access.Once, PathId, access.Arrived)
        )
        others = hints.keys() - {*self._stores, *self._retries, *self._ids, *self._arrivals}
        callers = {name: only for name in others if (only := _only(hints[name]))}
        self.is_plain = (
            len(others) == len(callers) == 1
            and not route.dependencies
            and not _is_a(answer, Response)
            and (self._body is None or _is_a(self._body, Body))
        )
        if self.is_plain:
            [(self._caller, self._callers)] = callers.items()
            self._to_json = TypeAdapter(answer).serializer.to_json

    async def answer(self, request: Request) -> Response | None:
        """None if the request is not plainly well-formed."""
        scope = request.scope
        headers = dict(reversed(scope["headers"]))
        scheme, _, token = headers.get(b"authorization", b"").decode("latin-1").partition(" ")
        key = headers.get(b"idempotency-key", b"").decode("latin-1")
        ids = scope["path_params"]
        read = await self._read(request, headers.get(b"content-type"))
        if (
            read is None
            or scheme != "Bearer"
            or token != token.strip()
            or (self._retries and not _KEY.fullmatch(key))
            or not all(map(_ID.fullmatch, ids.values()))
        ):
            return None
        state, (sent, arguments) = scope["app"].state, read
        for name in self._arrivals:
            arguments[name] = state.load.arrival()
        caller = arguments[self._caller] = await self._callers.admit(state, token)
        store = state.store
        for name in self._stores:
            arguments[name] = store
        for name in self._retries:
            arguments[name] = access.retry_of(store, caller.actor, key, scope["path"], sent)
        for name in self._ids:
            arguments[name] = int(ids[name])
        answer = await self._endpoint(**arguments)
        if self._status == 204:
            return Response(None, 204)
        return Response(self._to_json(answer), self._status, media_type="application/json")

    async def _read(self, request: Request, media_type: bytes | None) -> tuple[object, dict[str, Any]] | None:
        """The JSON that was sent, and the body as an argument."""
        if self._body is None:
            return None, {}
        if media_type == b"application/json":
            with suppress(ValueError, Malformed):
                sent = access.read_json(await request.body())
                return sent, {"body": self._body.model_validate(sent)}
        return None


def _only(hint: Any) -> access.Only | None:
    dependency = getattr(get_args(hint)[1], "dependency", None) if get_origin(hint) is Annotated else None
    return dependency if isinstance(dependency, access.Only) else None


def _is_a(hint: Any, kind: type) -> bool:
    return isinstance(hint, type) and issubclass(hint, kind)
