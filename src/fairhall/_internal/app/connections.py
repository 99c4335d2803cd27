"""Limits beneath the application: the size of a request's head, and how slow a client may be."""

import asyncio
from collections.abc import Collection
from functools import lru_cache
from time import monotonic
from typing import Any

from uvicorn.protocols.http.httptools_impl import (
    HEADER_RE,
    HEADER_VALUE_RE,
    STATUS_LINE,
    HttpToolsProtocol,
    RequestResponseCycle,
)

from fairhall._internal.http import arrivals, problems
from fairhall._internal.http.rate_limits import MOST_HEAD_BYTES, READING_SECONDS, SENDING_SECONDS
from fairhall._internal.http.route import WHOLE_BODY_FOLLOWS


class _Sender:
    """A route's answer goes out in one system call, where uvicorn would make two. All else is left to uvicorn."""

    __slots__ = ("_cycle", "_start")

    def __init__(self, cycle: RequestResponseCycle) -> None:
        self._cycle = cycle
        self._start: Any = None

    async def send(self, message: Any) -> None:
        cycle, start = self._cycle, self._start
        if WHOLE_BODY_FOLLOWS in message:
            self._start = message
        elif start and cycle.keep_alive and not (cycle.flow.write_paused or cycle.transport.is_closing()):
            lines = map(_header_line, (*cycle.default_headers, *start["headers"]))
            cycle.transport.write(b"".join((STATUS_LINE[start["status"]], *lines, b"\r\n", message["body"])))
            cycle.response_started = cycle.response_complete = True
            cycle.message_event.set()
            cycle.on_response()
        else:
            if start:
                await cycle.send(start)
            await cycle.send(message)


@lru_cache(maxsize=4096)
def _header_line(header: tuple[bytes, bytes]) -> bytes:
    if HEADER_RE.search(header[0]) or HEADER_VALUE_RE.search(header[1]):
        raise RuntimeError("A header has a character that HTTP does not allow.")
    return b"%s: %s\r\n" % header


class Connection(HttpToolsProtocol):
    """uvicorn's own would keep a head of any size, and wait for ever for the rest of a request."""

    _outside_body = 0
    _too_large = False
    _last_seen: object = None
    _slow_seconds = 0
    _answered_at = 0.0

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        super()._start_asgi_task(cycle, lambda scope, receive, _: app(scope, receive, _Sender(cycle).send))

    def on_response_complete(self) -> None:
        """`tick` closes an idle connection, which saves uvicorn's timer for each request."""
        self._answered_at = monotonic()
        if self.pipeline:
            super().on_response_complete()
        elif not self.transport.is_closing():
            self.flow.resume_reading()

    def data_received(self, data: bytes) -> None:
        self._outside_body += len(data)
        super().data_received(data)
        if self._outside_body > MOST_HEAD_BYTES and not self.transport.is_closing():
            self._too_large = True
            self.send_400_response("")

    def on_headers_complete(self) -> None:
        if self._outside_body > MOST_HEAD_BYTES:  # Some of that may be the body.
            size = len(self.url) + sum(len(name) + len(value) + 4 for name, value in self.headers)
            if size > MOST_HEAD_BYTES:
                self._too_large = True
                raise ValueError("The parser turns this into a call of send_400_response.")
        self._outside_body = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._outside_body = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        """A mark that is queued behind another request gets no time yet, and so arrives when its turn comes."""
        if not self.pipeline and arrivals.is_timed(self.scope.get("path", "")):
            arrivals.note(self.scope, self.transport, not_before=self._answered_at)
        super().on_message_complete()

    def resume_writing(self) -> None:
        self._slow_seconds = 0
        super().resume_writing()

    def send_400_response(self, msg: str) -> None:
        if self._too_large:
            self._refuse(431, "too-large", f"A URL and its headers are at most {MOST_HEAD_BYTES:,} bytes.")
        else:
            self._refuse(400, "bad-request", "This is not HTTP.")

    def tick(self) -> None:
        """Called each second, which costs a request nothing and does not count this node's own stalls."""
        cycle = self.cycle
        between = cycle is None or cycle.response_complete
        is_idle = between and cycle is not None and self.scope is cycle.scope
        seen = cycle, is_idle
        if seen != self._last_seen or not (between or cycle.more_body or self.flow.write_paused):
            self._last_seen, self._slow_seconds = seen, 0
            return
        self._slow_seconds += 1
        if self.flow.write_paused:
            if self._slow_seconds >= READING_SECONDS:
                self.transport.abort()
        elif is_idle:
            if self._slow_seconds >= self.timeout_keep_alive:
                self.transport.close()
        elif self._slow_seconds >= SENDING_SECONDS and between:
            self.transport.abort()
        elif self._slow_seconds >= SENDING_SECONDS and not cycle.response_started:
            self._refuse(408, "too-slow", f"A body must arrive within {SENDING_SECONDS} seconds.")

    def _refuse(self, status: int, code: str, sentence: str) -> None:
        answer = problems.problem(status, code, sentence, {"connection": "close"})
        head = b"".join(b"%s: %s\r\n" % header for header in answer.raw_headers)
        self.transport.write(STATUS_LINE[status] + head + b"\r\n" + answer.body)
        self.transport.close()


async def drop_the_slow(connections: Collection[object]) -> None:
    while True:
        await asyncio.sleep(1)
        for connection in list(connections):
            if isinstance(connection, Connection):
                connection.tick()
