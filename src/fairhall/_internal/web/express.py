"""A short way in for the few routes that carry nearly all the traffic.

FastAPI spends longer finding a route and working out its arguments than a sale takes. Here that is worked out once.
Only a well-formed request goes this way. Any other is handed on, so it is refused as on every other route.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, get_args, get_type_hints

from fastapi import FastAPI
from fastapi.routing import APIRoute, iter_route_contexts
from pydantic import TypeAdapter
from starlette.routing import BaseRoute, Match, NoMatchFound
from starlette.types import Message, Receive, Scope, Send

from fairhall._internal.refusals import Malformed
from fairhall._internal.web import access
from fairhall._internal.web.fields import PathId

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])

_ID = re.compile(r"(?<=/)[1-9][0-9]{0,14}(?=/|$)")
_KEY = re.compile(access.KEY_PATTERN)
_TAKEN = "fairhall.shortcut"

_marked: set[object] = set()


def express(endpoint: Endpoint) -> Endpoint:
    """Its arguments may be its callers, `Once`, `TheStore`, a `PathId` and `body`."""
    _marked.add(endpoint)
    return endpoint


def install(app: FastAPI) -> None:
    shortcuts = {
        (method, re.sub(r"{\w+}", "\0", route.path or "")): _Shortcut(route.original_route)
        for route in iter_route_contexts(app.routes)
        if route.endpoint in _marked and isinstance(route.original_route, APIRoute)
        for method in route.methods or ()
    }
    app.router.routes.insert(0, _Junction(shortcuts))


class _Junction(BaseRoute):
    def __init__(self, shortcuts: dict[tuple[str, str], "_Shortcut"]) -> None:
        self._shortcuts = shortcuts

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        if _TAKEN in scope or "\0" in scope["path"]:
            return Match.NONE, {}
        shortcut = self._shortcuts.get((scope.get("method", ""), _ID.sub("\0", scope["path"])))
        return (Match.FULL, {_TAKEN: shortcut, "route": shortcut.route}) if shortcut else (Match.NONE, {})

    def url_path_for(self, name: str, /, **path_params: Any) -> Any:
        raise NoMatchFound(name, path_params)

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        await scope[_TAKEN].serve(scope, receive, send)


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

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        first = await _whole(receive)
        headers = dict(reversed(scope["headers"]))
        scheme, _, token = headers.get(b"authorization", b"").decode("latin-1").partition(" ")
        key = headers.get(b"idempotency-key", b"").decode("latin-1")
        read = self._read(first, headers.get(b"content-type"))
        if (
            read is None
            or scheme != "Bearer"
            or token != token.strip()
            or (self._retries and not _KEY.fullmatch(key))
        ):
            await _hand_on(scope, first, receive, send)
            return
        state, (sent, arguments) = scope["app"].state, read
        caller = arguments[self._caller] = await self._callers.admit(state, token)
        for name in self._stores:
            arguments[name] = state.store
        for name in self._retries:
            arguments[name] = access.retry_of(state.store, caller.actor, key, scope["path"], sent)
        if self._ids:
            arguments.update(zip(self._ids, map(int, _ID.findall(scope["path"])), strict=True))
        answer = await self.route.endpoint(**arguments)
        status, body, about = self.route.status_code or 200, b"", []
        if status != 204:
            body = self._answer.dump_json(answer)
            about = [(b"content-length", b"%d" % len(body)), (b"content-type", b"application/json")]
        await send({"type": "http.response.start", "status": status, "headers": about})
        await send({"type": "http.response.body", "body": body})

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


async def _hand_on(scope: Scope, first: Message, receive: Receive, send: Send) -> None:
    unread = [first]

    async def from_the_start() -> Message:
        return unread.pop() if unread else await receive()

    await scope["app"].router(scope, from_the_start, send)
