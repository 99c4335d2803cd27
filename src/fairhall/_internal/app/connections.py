"""Limits beneath the application: the size of a request's head, and how slow a client may be."""

import asyncio
from collections.abc import Collection
from typing import cast

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from fairhall._internal.http import problems
from fairhall._internal.http.rate_limits import MOST_HEAD_BYTES, READING_SECONDS, SENDING_SECONDS


class _JoinedWrites:
    """An answer's head goes out with the start of its body, in one system call. uvicorn would make two."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self._head = transport, b""
        self._soon = asyncio.get_running_loop().call_soon

    def write(self, data: bytes) -> None:
        if self._head or not data.startswith(b"HTTP/1.1 "):
            self._send(data)
        else:
            self._head = data
            self._soon(self._send)  # A streamed body may be long in coming.

    def is_closing(self) -> bool:
        return self._transport.is_closing()

    def close(self) -> None:
        self._send()
        self._transport.close()

    def _send(self, data: bytes = b"") -> None:
        data, self._head = self._head + data, b""
        if data and not self._transport.is_closing():
            self._transport.write(data)


class Connection(HttpToolsProtocol):
    """uvicorn's own would keep a head of any size, and wait for ever for the rest of a request."""

    _outside_body = 0
    _too_large = False
    _last_seen: object = None
    _slow_seconds = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._writer = _JoinedWrites(transport)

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
        if self.cycle:
            self.cycle.transport = cast(asyncio.Transport, self._writer)

    def on_body(self, body: bytes) -> None:
        self._outside_body = 0
        super().on_body(body)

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
        sending = self.timeout_keep_alive_task is None if between else cycle.more_body
        if cycle is not self._last_seen or not (sending or self.flow.write_paused):
            self._last_seen, self._slow_seconds = cycle, 0
            return
        self._slow_seconds += 1
        if self.flow.write_paused:
            if self._slow_seconds >= READING_SECONDS:
                self.transport.abort()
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
