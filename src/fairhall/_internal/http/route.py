"""The class of every API route. FastAPI finds the route, and Starlette's own `handle` answers it.

FastAPI works out an endpoint's arguments afresh for each request, which takes longer than a ticket sale does. Most
endpoints take only a caller, the store, a retry key, ids and a body, so for those it is worked out once here. A request
that is not well-formed goes to FastAPI's handler, and so every refusal is worded in one place.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any, cast, get_args, get_origin, get_type_hints

from fastapi import Response
from fastapi.middleware.asyncexitstack import AsyncExitStackMiddleware
from fastapi.routing import APIRoute
from pydantic import TypeAdapter
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fairhall._internal.http import access, arrivals
from fairhall._internal.http.fields import Body, PathId
from fairhall._internal.refusals import Malformed

WHOLE_BODY_FOLLOWS = "fairhall.whole_body_follows"
"""Marks the start of an answer whose next message is all of its body, so that the server can send them together."""

_ID = re.compile(r"[1-9][0-9]{0,14}")
_KEY = re.compile(access.KEY_HEADER_PATTERN)
_ID_SEGMENT = re.compile(r"/[0-9]+(?=/|$)")


class Route(APIRoute):
    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        super().__init__(path, endpoint, **options)
        if any(hint is access.Arrived for hint in endpoint.__annotations__.values()):
            arrivals.TIMED_PATHS.append(self.path_regex)

    @cached_property
    def _signature(self) -> "_Signature | None":
        signature = _Signature(self)
        return signature if signature.is_plain else None

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._signature is None or scope["method"] not in (self.methods or ()):
            await self._by_fastapi(scope, receive, send)
            return
        body = await whole_body(receive)
        if (answer := await self._signature.answer(scope, body)) is None:
            await self._by_fastapi(scope, replaying(body, receive), send)
            return
        about = (
            [(b"content-length", b"%d" % len(answer)), (b"content-type", b"application/json")]
            if answer
            else []
        )
        status = self.status_code or 200
        await send(
            {"type": "http.response.start", "status": status, "headers": about, WHOLE_BODY_FOLLOWS: True}
        )
        await send({"type": "http.response.body", "body": answer})

    async def _by_fastapi(self, scope: Scope, receive: Receive, send: Send) -> None:
        await AsyncExitStackMiddleware(super().handle)(scope, receive, send)


class RouteCache:
    """The router tries each route in turn. What it found serves every later path that differs only in its ids."""

    def __init__(self, router: ASGIApp) -> None:
        self._router = router
        self._found: dict[tuple[str, str], Route] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._router(scope, receive, send)
            return
        shape = scope["method"], _ID_SEGMENT.sub("/0", scope["path"])
        if route := self._found.get(shape):
            has_ids = bool(route.param_convertors)
            scope.update(route.matches(scope)[1] if has_ids else {"route": route, "path_params": {}})
            await route.handle(scope, receive, send)
            return
        await self._router(scope, receive, send)
        if isinstance(route := scope.get("route"), Route) and shape[1] == re.sub("{.*?}", "0", route.path):
            self._found[shape] = route


async def whole_body(receive: Receive) -> bytes:
    parts = []
    while (message := await receive())["type"] == "http.request":
        parts.append(message.get("body", b""))
        if not message.get("more_body"):
            return b"".join(parts)
    raise ClientDisconnect


def replaying(body: bytes, receive: Receive) -> Receive:
    unread = [{"type": "http.request", "body": body}]

    async def from_the_start() -> Message:
        return unread.pop() if unread else await receive()

    return from_the_start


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
            self._to_json: Callable[[Any], bytes] = TypeAdapter(answer).serializer.to_json

    async def answer(self, scope: Scope, body: bytes) -> bytes | None:
        """None if the request is not plainly well-formed."""
        headers = dict(reversed(scope["headers"]))
        scheme, _, token = headers.get(b"authorization", b"").decode("latin-1").partition(" ")
        key = headers.get(b"idempotency-key", b"").decode("latin-1")
        ids = scope["path_params"]
        read = self._read(body, headers.get(b"content-type"))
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
            arguments[name] = arrivals.of(scope)
        caller = arguments[self._caller] = await self._callers.admit(scope, token)
        store = state.store
        for name in self._stores:
            arguments[name] = store
        for name in self._retries:
            arguments[name] = access.retry_of(store, caller.actor, key, scope["path"], sent)
        for name in self._ids:
            arguments[name] = int(ids[name])
        answer = await self._endpoint(**arguments)
        if self._status == 204:
            return b""
        kept = arguments[self._retries[0]].kept if self._retries else None
        return cast(bytes, kept[1]) if kept and kept[0] is answer else self._to_json(answer)

    def _read(self, body: bytes, media_type: bytes | None) -> tuple[object, dict[str, Any]] | None:
        """The JSON that was sent, and the body as an argument."""
        if self._body is None:
            return None, {}
        if media_type == b"application/json":
            with suppress(ValueError, Malformed):
                sent = access.read_json(body)
                return sent, {"body": self._body.model_validate(sent)}
        return None


def _only(hint: Any) -> access.Only | None:
    dependency = getattr(get_args(hint)[1], "dependency", None) if get_origin(hint) is Annotated else None
    return dependency if isinstance(dependency, access.Only) else None


def _is_a(hint: Any, kind: type) -> bool:
    return isinstance(hint, type) and issubclass(hint, kind)
