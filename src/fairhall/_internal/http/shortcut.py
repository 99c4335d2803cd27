"""Answers the plainest requests before they reach FastAPI.

FastAPI tries each route in turn, and works out its endpoint's arguments afresh, which takes longer than a ticket sale
does. Most endpoints take only a caller, the store, a retry key, ids and a body, or give the first page of a list,
and for those it is done once here. Any other request, and any that is not well-formed, goes on to FastAPI, so every
refusal is worded in one place.
"""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any, cast, get_type_hints

from fastapi import Response
from fastapi.datastructures import DefaultPlaceholder
from fastapi.routing import APIRoute
from pydantic import TypeAdapter
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fairhall._internal.http import access, arrivals
from fairhall._internal.http.fields import AskedPage, Body, PathId
from fairhall._internal.refusals import Malformed

WHOLE_BODY_FOLLOWS = "fairhall.whole_body_follows"
"""Marks the start of an answer whose next message is all of its body, so that the server can send them together."""

_KEY = re.compile(access.KEY_HEADER_PATTERN)
_ID_SEGMENT = re.compile(r"/([1-9][0-9]{0,14})(?=/|\Z)")
_NAMED_SEGMENT = re.compile(r"/{(\w+)}")


class Shortcut:
    def __init__(self, app: ASGIApp, routes: Iterable[APIRoute]) -> None:
        self._app = app
        self._by_shape: dict[tuple[str, ...], _Signature] = {}
        """By the method, and the parts of the path that lie between its ids."""
        for route in routes:
            if (signature := _Signature(route)).is_plain:
                for method in route.methods or ():
                    self._by_shape.setdefault((method, *_NAMED_SEGMENT.split(route.path)[::2]), signature)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        signature, ids = self._find(scope["method"], scope["path"]) if scope["type"] == "http" else (None, [])
        if signature is None:
            await self._app(scope, receive, send)
            return
        scope["route"] = signature.route
        body = await whole_body(receive)
        if (answer := await signature.answer(scope, ids, body)) is None:
            await self._app(scope, replaying(body, receive), send)
            return
        about = (
            [(b"content-length", b"%d" % len(answer)), (b"content-type", b"application/json")]
            if answer
            else []
        )
        await send(
            {
                "type": "http.response.start",
                "status": signature.status,
                "headers": about,
                WHOLE_BODY_FOLLOWS: True,
            }
        )
        await send({"type": "http.response.body", "body": answer})

    def _find(self, method: str, path: str) -> "tuple[_Signature | None, list[str]]":
        if without_ids := self._by_shape.get((method, path)):
            return without_ids, []
        parts = _ID_SEGMENT.split(path)
        return self._by_shape.get((method, *parts[::2])), parts[1::2]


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
        self.route, self.status = route, route.status_code or 200
        hints = get_type_hints(route.endpoint, include_extras=True)
        self._answer_type, self._body = hints.pop("return"), hints.pop("body", None)
        self._ids: list[str] = _NAMED_SEGMENT.findall(route.path)
        self._stores, self._retries, self._arrivals, self._addresses, ids = (
            [name for name, hint in hints.items() if hint is kind]
            for kind in (access.TheStore, access.Once, access.Arrived, access.Address, PathId)
        )
        self._callers = {
            name: only
            for name, hint in hints.items()
            if isinstance(only := access.dependency_of(hint), access.Only)
        }
        self._first_pages = {
            name: asked.first
            for name, hint in hints.items()
            if isinstance(asked := access.dependency_of(hint), AskedPage)
        }
        known = {
            *self._first_pages,
            *self._stores,
            *self._retries,
            *self._arrivals,
            *self._addresses,
            *ids,
            *self._callers,
        }
        self.is_plain = (
            hints.keys() == known
            and set(ids) == set(self._ids)
            and len(self._callers) + len(self._addresses) == 1
            and not (self._addresses and self._retries)
            and not route.dependencies
            and isinstance(route.response_class, DefaultPlaceholder)
            and not _is_a(self._answer_type, Response)
            and (self._body is None or _is_a(self._body, Body))
        )

    @cached_property
    def _to_json(self) -> Callable[[Any], bytes]:
        return TypeAdapter(self._answer_type).serializer.to_json

    async def answer(self, scope: Scope, ids: list[str], body: bytes) -> bytes | None:
        """None if the request is not plainly well-formed."""
        headers = dict(reversed(scope["headers"]))
        scheme, _, token = headers.get(b"authorization", b"").decode("latin-1").partition(" ")
        key = headers.get(b"idempotency-key", b"").decode("latin-1")
        read = self._read(body, headers.get(b"content-type"))
        if (
            read is None
            or (self._first_pages and scope["query_string"])
            or (self._callers and (scheme != "Bearer" or token != token.strip()))
            or (self._retries and not _KEY.fullmatch(key))
        ):
            return None
        store, (sent, arguments) = scope["app"].state.store, read
        for name in self._arrivals:
            arguments[name] = arrivals.of(scope)
        for name in self._addresses:
            arguments[name] = access.admit_anyone(scope)
        for name, only in self._callers.items():
            caller = arguments[name] = await only.admit(scope, token)
        for name in self._stores:
            arguments[name] = store
        for name in self._retries:
            arguments[name] = access.retry_of(store, caller.actor, key, scope["path"], sent)
        arguments |= self._first_pages
        if ids:
            arguments.update(zip(self._ids, map(int, ids), strict=True))
        answer = await self.route.endpoint(**arguments)
        if self.status == 204:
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


def _is_a(hint: Any, kind: type) -> bool:
    return isinstance(hint, type) and issubclass(hint, kind)
