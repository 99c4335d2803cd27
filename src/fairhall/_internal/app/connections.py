"""Limits beneath the application: the size of a request's head, and how slow a client may be.

uvicorn would keep a head of any size, and wait for ever for the rest of a request. A `Connection` stands between the
event loop and uvicorn's protocol. It speaks to that only as asyncio's `Protocol` and `Transport`, and sees the answers
through ASGI, so it depends on nothing inside uvicorn.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from functools import partial
from http import HTTPStatus
from time import monotonic
from typing import Any, cast
from urllib.parse import unquote

import httptools
import uvicorn
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from fairhall._internal.http import arrivals, problems, sockets
from fairhall._internal.http.rate_limits import (
    IDLE_SECONDS,
    MOST_FRAME_BYTES,
    MOST_HEAD_BYTES,
    READING_SECONDS,
    SENDING_SECONDS,
)
from fairhall._internal.http.shortcut import WHOLE_BODY_FOLLOWS
from fairhall._internal.listening.entrance import Entrance

_NEVER_SECONDS = 86_400

_READING: ContextVar["Connection"] = ContextVar("connection")
"""A request's task is made while its connection is being read, or by the request before it, and so inherits this."""


class Connections:
    """A node's HTTP connections. One that has become a WebSocket is no longer among them."""

    def __init__(self) -> None:
        self.open: set[Connection] = set()

    def config(self, app: ASGIApp, entrance: Entrance | None = None, **options: Any) -> uvicorn.Config:
        protocol: Any = partial(Connection, self.open)
        return uvicorn.Config(
            partial(_watched, app),
            interface="asgi3",
            http=entrance.before(protocol) if entrance else protocol,
            # After a stall of this node's, uvicorn's timer would close a connection whose mark is waiting to be read.
            timeout_keep_alive=_NEVER_SECONDS,
            ws=sockets.Socket,
            ws_max_size=MOST_FRAME_BYTES,
            ws_per_message_deflate=False,  # A `Socket` writes frames of its own,
            ws_ping_interval=None,  # and its own pings.
            log_config=None,
            access_log=False,
            server_header=False,
            **options,
        )

    async def drop_the_slow(self) -> None:
        while True:
            await asyncio.sleep(1)
            for connection in list(self.open):
                connection.tick()


def _watched(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> Awaitable[None]:
    if scope["type"] != "http":
        return app(scope, receive, send)
    connection = scope[arrivals.CONNECTION] = _READING.get()
    return app(scope, receive, partial(connection.send, send))


class Connection(asyncio.Protocol):
    """ASGI does not tell when a request begins or ends, so this has its own parser, which calls the `on_` methods."""

    def __init__(self, open_now: set["Connection"], **for_uvicorn: Any) -> None:
        self._open_now = open_now
        self._uvicorn: asyncio.Protocol = HttpToolsProtocol(**for_uvicorn)
        self._parser: Any = httptools.HttpRequestParser(self)
        # As uvicorn's does, so that a request which closes the connection is answered whatever follows it.
        self._parser.set_dangerous_leniencies(lenient_data_after_close=True)
        self._url, self._path = b"", ""
        self._outside_body = self._asked = self._answered = self._slow_seconds = 0
        self._is_in_body = self._is_answering = self.is_backed_up = False
        self._answered_at = 0.0
        self._last_seen: object = None
        self.arrived: float | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._outlet = _Outlet(self._transport, self._forget)
        self._open_now.add(self)
        self._uvicorn.connection_made(cast(asyncio.Transport, self._outlet))

    def connection_lost(self, error: Exception | None) -> None:
        # Told of an error, uvicorn leaves its keep-alive timer running, which would keep the last request in memory.
        self._uvicorn.connection_lost(None)
        self._forget()

    def _forget(self) -> None:
        """It also breaks the cycles of references, which a node collects only rarely."""
        self._open_now.discard(self)
        self._parser = self._outlet.on_upgrade = None
        del self._uvicorn

    def eof_received(self) -> bool | None:
        return self._uvicorn.eof_received()

    def pause_writing(self) -> None:
        self.is_backed_up = True
        self._uvicorn.pause_writing()

    def resume_writing(self) -> None:
        self.is_backed_up, self._slow_seconds = False, 0
        self._uvicorn.resume_writing()

    def data_received(self, data: bytes) -> None:
        """It is passed on in parts that a head has room for, so that uvicorn never sees the end of one too large."""
        while data and self._parser and not self._transport.is_closing():
            if not (room := MOST_HEAD_BYTES - self._outside_body):
                self._refuse(
                    431, "too-large", f"A URL and its headers are at most {MOST_HEAD_BYTES:,} bytes."
                )
                return
            part, data = data[:room], data[room:]
            self._outside_body += len(part)
            try:
                self._parser.feed_data(part)
            except httptools.HttpParserUpgrade:
                data = b""
            except httptools.HttpParserError:
                self._refuse(400, "bad-request", "This is not HTTP.")
                return
            reading = _READING.set(self)
            try:
                self._uvicorn.data_received(part)
            finally:
                _READING.reset(reading)

    def on_url(self, part: bytes) -> None:
        self._url += part

    def on_headers_complete(self) -> None:
        """Whatever this raises becomes the parser's error."""
        self._path = unquote(httptools.parse_url(self._url).path.decode("ascii"))
        self._url, self._outside_body, self._is_in_body = b"", 0, True
        self._asked += 1

    def on_body(self, body: bytes) -> None:
        self._outside_body = 0

    def on_message_complete(self) -> None:
        """A mark that is queued behind another request gets no time yet, and so arrives when its turn comes."""
        self._outside_body, self._is_in_body = 0, False
        if self._asked - self._answered == 1 and arrivals.is_timed(self._path):
            self.arrived = arrivals.of_last_byte(self._transport, not_before=self._answered_at)

    def send(self, send: Send, message: Message) -> Awaitable[None]:
        if message["type"] != "http.response.start":
            return self._send_body(send, message)
        self._is_answering = True
        self._outlet.holds_next = WHOLE_BODY_FOLLOWS in message
        return send(message)

    async def _send_body(self, send: Send, message: Message) -> None:
        await send(message)
        if self._outlet.held and not self._transport.is_closing():
            self._outlet.write(b"")
        if not message.get("more_body"):
            self._answered += 1
            self._is_answering, self._answered_at, self.arrived = False, monotonic(), None

    def tick(self) -> None:
        """Called each second, which costs a request nothing and does not count this node's own stalls."""
        unanswered = self._asked - self._answered
        is_idle = self._asked > 0 and not (unanswered or self._outside_body or self._url)
        seen = self._asked, is_idle
        if seen != self._last_seen or (unanswered and not (self._is_in_body or self.is_backed_up)):
            self._last_seen, self._slow_seconds = seen, 0
            return
        self._slow_seconds += 1
        if self.is_backed_up:
            if self._slow_seconds >= READING_SECONDS:
                self._transport.abort()
        elif is_idle:
            if self._slow_seconds >= IDLE_SECONDS:
                self._transport.close()
        elif self._slow_seconds >= SENDING_SECONDS and not unanswered:
            self._transport.abort()
        elif self._slow_seconds >= SENDING_SECONDS and unanswered == 1 and not self._is_answering:
            self._refuse(408, "too-slow", f"A body must arrive within {SENDING_SECONDS} seconds.")

    def _refuse(self, status: int, code: str, sentence: str) -> None:
        answer = problems.problem(status, code, sentence, {"connection": "close"})
        head = b"".join(b"%s: %s\r\n" % header for header in answer.raw_headers)
        first_line = f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\n".encode()
        self._transport.write(first_line + head + b"\r\n" + answer.body)
        self._transport.close()


class _Outlet:
    """The transport that uvicorn is given. It can send an answer's head and body in one system call."""

    def __init__(self, transport: asyncio.Transport, on_upgrade: Callable[[], None]) -> None:
        self._transport = transport
        self.on_upgrade: Callable[[], None] | None = on_upgrade
        self.is_closing = transport.is_closing  # It is asked for every request, and `__getattr__` is slow.
        self.holds_next, self.held = False, b""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if self.holds_next:
            self.holds_next, self.held = False, data
        else:
            data, self.held = self.held + data, b""
            self._transport.write(data)

    def get_extra_info(self, name: str, default: Any = None) -> Any:
        return (
            self._transport
            if name == sockets.BARE_TRANSPORT
            else self._transport.get_extra_info(name, default)
        )

    def set_protocol(self, protocol: asyncio.BaseProtocol) -> None:
        """The connection has become a WebSocket."""
        if self.on_upgrade:
            self.on_upgrade()
        self._transport.set_protocol(protocol)
