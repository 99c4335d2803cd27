"""A TCP proxy on loopback, which can spring a trap at a chosen point in a conversation."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

HOST = "127.0.0.1"

Moment = Callable[[bytes, bytes], bool]
"""Given what has been asked and answered in the present exchange, with the bytes that are about to pass."""


@dataclass
class _Trap:
    moment: Moment
    act: Callable[[], object]
    sprung: asyncio.Event


class Link:
    def __init__(self, *ends: asyncio.StreamWriter) -> None:
        self.ends = ends
        self.asked = self.answered = b""

    @property
    def is_open(self) -> bool:
        return not any(end.is_closing() for end in self.ends)

    def cut(self) -> None:
        for end in self.ends:
            end.transport.abort()


class Proxy:
    def __init__(self, target: Callable[[], int | None], ends_exchange: Callable[[bytes], bool]) -> None:
        """`target` gives None while its server is down, since the port may by then be a stranger's."""
        self._target, self._ends_exchange = target, ends_exchange
        self._links: set[Link] = set()
        self._traps: list[_Trap] = []
        self.passing: Link | None = None

    async def open(self) -> None:
        self._server = await asyncio.start_server(self._join, HOST, 0)
        self.port: int = self._server.sockets[0].getsockname()[1]

    def close(self) -> None:
        self._server.close()
        self.cut_all()

    def cut_all(self) -> None:
        for link in self._links:
            link.cut()

    def cut_this(self) -> None:
        """For a trap: the bytes that sprang it never arrive."""
        if self.passing:
            self.passing.cut()

    async def trap(self, moment: Moment, act: Callable[[], object], seconds: float) -> bool:
        """Act at the next such moment, before its bytes pass. False if none came in time."""
        trap = _Trap(moment, act, asyncio.Event())
        self._traps.append(trap)
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(trap.sprung.wait(), seconds)
        finally:
            self._traps.remove(trap)
        return trap.sprung.is_set()

    async def _join(self, asker: asyncio.StreamReader, to_asker: asyncio.StreamWriter) -> None:
        try:
            if (port := self._target()) is None:
                raise ConnectionRefusedError
            server, to_server = await asyncio.open_connection(HOST, port)
        except OSError:
            to_asker.transport.abort()
            return
        link = Link(to_asker, to_server)
        self._links.add(link)
        await asyncio.gather(
            self._pump(link, asker, to_server, answers=False),
            self._pump(link, server, to_asker, answers=True),
        )
        self._links.remove(link)

    async def _pump(
        self, link: Link, source: asyncio.StreamReader, sink: asyncio.StreamWriter, *, answers: bool
    ) -> None:
        with suppress(OSError):
            while chunk := await source.read(65536):
                self._watch(link, chunk, answers)
                if sink.is_closing():
                    break
                sink.write(chunk)
                await sink.drain()
        sink.close()

    def _watch(self, link: Link, chunk: bytes, answers: bool) -> None:
        if answers:
            link.answered += chunk
        else:
            link.asked += chunk
        self.passing = link
        for trap in self._traps:
            if not trap.sprung.is_set() and trap.moment(link.asked, link.answered):
                trap.sprung.set()
                trap.act()
                break
        if answers and self._ends_exchange(chunk):
            link.asked = link.answered = b""
