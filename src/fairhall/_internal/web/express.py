"""A short way in for the few routes that carry nearly all the traffic.

FastAPI spends longer finding a route and working out its arguments than a sale takes. Here that is worked out once.
Only a well-formed request goes this way. Any other is handed on, so it is refused as on every other route.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar, get_args, get_type_hints

from fastapi import FastAPI, Request
from fastapi.routing import APIRoute, iter_route_contexts
from pydantic import TypeAdapter
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fairhall._internal.refusals import Malformed
from fairhall._internal.web import access
from fairhall._internal.web.fields import PathId

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])

_ID = re.compile(r"(?<=/)[1-9][0-9]{0,14}(?=/|$)")
_KEY = re.compile(access.KEY_HEADER_PATTERN)

_marked: set[object] = set()


def express(endpoint: Endpoint) -> Endpoint:
    """Its arguments may be its callers, `Once`, `TheStore`, a `PathId` and `body`."""
    _marked.add(endpoint)
    return endpoint


class Express:
    """Middleware, which stands outside FastAPI's own."""

    def __init__(self, ordinary: ASGIApp, app: FastAPI) -> None:
        self._ordinary, self._app = ordinary, app
        self._shortcuts = {
            (method, re.sub(r"{\w+}", "\0", route.path or "")): _Shortcut(route.original_route)
            for route in iter_route_contexts(app.routes)
            if route.endpoint in _marked and isinstance(route.original_route, APIRoute)
            for method in route.methods or ()
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        shortcut = self._shortcuts.get((scope.get("method", ""), _ID.sub("\0", path)))
        if shortcut is None or "\0" in path:
            await self._ordinary(scope, receive, send)
            return
        scope["route"] = shortcut.route
        try:
            first = await _whole(receive)
            body = await shortcut.answer(scope, first)
        except Exception as error:
            handlers: Mapping[Any, Any] = self._app.exception_handlers
            kind = next(kind for kind in type(error).__mro__ if kind in handlers)
            await (await handlers[kind](Request(scope), error))(scope, receive, send)
            if kind is Exception:
                raise
            return
        if body is None:
            await _hand_on(scope, first, receive, send, self._ordinary)
            return
        about = (
            [(b"content-length", b"%d" % len(body)), (b"content-type", b"application/json")] if body else []
        )
        await send(
            {"type": "http.response.start", "status": shortcut.route.status_code or 200, "headers": about}
        )
        await send({"type": "http.response.body", "body": body})


class _Shortcut:
    def __init__(self, route: APIRoute) -> None:
        self.route = route
        hints = get_type_hints(route.endpoint, include_extras=True)
        self._answer: TypeAdapter[Any] = TypeAdapter(hints.pop("return"))
        self._body = hints.pop("body", None)
        self._stores, self._retries, self._ids = (
            [name for name, hint in hints.items() if hint is kind]
            for kind in (access.TheStore, access.Once, PathId)
        )
        others = hints.keys() - {*self._stores, *self._retries, *self._ids}
        if len(others) != 1 or route.dependencies:
            raise TypeError(f"{route.path} needs more than the short way can give it.")
        [self._caller] = others
        self._callers: access.Only = get_args(hints[self._caller])[1].dependency

    async def answer(self, scope: Scope, message: Message) -> bytes | None:
        """None if the request is not plainly well-formed."""
        headers = dict(reversed(scope["headers"]))
        scheme, _, token = headers.get(b"authorization", b"").decode("latin-1").partition(" ")
        key = headers.get(b"idempotency-key", b"").decode("latin-1")
        read = self._read(message, headers.get(b"content-type"))
        if (
            read is None
            or scheme != "Bearer"
            or token != token.strip()
            or (self._retries and not _KEY.fullmatch(key))
        ):
            return None
        state, (sent, arguments) = scope["app"].state, read
        caller = arguments[self._caller] = await self._callers.admit(state, token)
        store = state.store
        for name in self._stores:
            arguments[name] = store
        for name in self._retries:
            arguments[name] = access.retry_of(store, caller.actor, key, scope["path"], sent)
        if self._ids:
            arguments.update(zip(self._ids, map(int, _ID.findall(scope["path"])), strict=True))
        answer = await self.route.endpoint(**arguments)
        return b"" if self.route.status_code == 204 else self._answer.serializer.to_json(answer)

    def _read(self, message: Message, media_type: bytes | None) -> tuple[object, dict[str, Any]] | None:
        """The JSON that was sent, and the body as an argument."""
        if message["type"] != "http.request":
            return None
        if self._body is None:
            return None, {}
        if media_type == b"application/json":
            with suppress(ValueError, Malformed):
                sent = access.read_json(message.get("body", b""))
                return sent, {"body": self._body.model_validate(sent)}
        return None


async def _whole(receive: Receive) -> Message:
    body = b""
    while (message := await receive()).get("more_body"):
        body += message["body"]
    return {**message, "body": body + message.get("body", b"")} if body else message


async def _hand_on(scope: Scope, first: Message, receive: Receive, send: Send, ordinary: ASGIApp) -> None:
    unread = [first]

    async def from_the_start() -> Message:
        return unread.pop() if unread else await receive()

    await ordinary(scope, from_the_start, send)
