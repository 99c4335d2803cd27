"""Who may speak plain HTTP on a port that other machines can reach: a named proxy, and nobody else.

A connection's first byte tells TLS from plain HTTP, so one port also answers a browser that was given no https://.
A peer on loopback is no exception, because a forwarded port makes any machine look like one.
"""

import asyncio
import re
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from typing import Any

import uvicorn
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import Receive, Scope, Send

from fairhall._internal.listening.certificates import Certificate

_TLS_HANDSHAKE = b"\x16"
_OPENING_SECONDS, _CLOSING_SECONDS = 10, 5

Network = IPv4Network | IPv6Network
MakeProtocol = Callable[..., asyncio.Protocol]


def with_mapped(networks: Sequence[Network]) -> list[Network]:
    """A socket that listens on `::` sees an IPv4 peer as an IPv6 address."""
    mapped = [f"::ffff:{one.network_address}/{96 + one.prefixlen}" for one in networks if one.version == 4]
    return [*networks, *map(ip_network, mapped)]


class Entrance:
    def __init__(
        self,
        certificate: Certificate | None,
        proxies: Sequence[Network] = (),
        side_door: socket.socket | None = None,
    ) -> None:
        """`side_door` is a second listener, on loopback and plain, for clients inside the same process."""
        self.certificate = certificate
        self._proxies = with_mapped(proxies)
        self._side_door = side_door.getsockname() if side_door else None
        self._arriving: set[asyncio.Task[None]] = set()
        # Those who are turned away get an application of their own, and so cannot reach a route by any path.
        self._turning_away = uvicorn.Config(
            _turn_away, ws="none", log_config=None, access_log=False, server_header=False, proxy_headers=False
        )

    def before(self, protocol: MakeProtocol) -> Any:
        """For uvicorn's `http`, in place of `protocol`."""
        return lambda **arguments: _Doorstep(partial(self._arrive, partial(protocol, **arguments)))

    def _arrive(self, protocol: MakeProtocol, connection: socket.socket) -> None:
        task = asyncio.create_task(self._admit(protocol, connection))
        self._arriving.add(task)
        task.add_done_callback(self._arriving.discard)

    async def _admit(self, protocol: MakeProtocol, connection: socket.socket) -> None:
        connect = asyncio.get_running_loop().connect_accepted_socket
        # A peer that is silent, hangs up or does not trust the certificate is no fault of the server's.
        with connection, suppress(OSError):
            if await _first_byte(connection) != _TLS_HANDSHAKE:
                if not self._may_be_plain(connection):
                    protocol = partial(protocol, config=self._turning_away)
                await connect(protocol, _handed_over(connection))
            elif self.certificate:
                await connect(
                    protocol,
                    ssl=self.certificate.context(),
                    sock=_handed_over(connection),
                    ssl_handshake_timeout=_OPENING_SECONDS,
                    ssl_shutdown_timeout=_CLOSING_SECONDS,
                )

    def _may_be_plain(self, connection: socket.socket) -> bool:
        peer = ip_address(connection.getpeername()[0])
        return connection.getsockname() == self._side_door or any(peer in one for one in self._proxies)


class _Doorstep(asyncio.Protocol):
    """Takes a new connection's socket from its transport, which would otherwise use up the first bytes."""

    def __init__(self, arrive: Callable[[socket.socket], None]) -> None:
        self._arrive = arrive

    def connection_made(self, transport: Any) -> None:
        with suppress(OSError):  # There may be no descriptor to spare.
            self._arrive(transport.get_extra_info("socket").dup())
        transport.abort()


def _handed_over(connection: socket.socket) -> socket.socket:
    """The same connection, which is now the event loop's to close."""
    return socket.socket(fileno=connection.detach())


async def _first_byte(connection: socket.socket) -> bytes:
    """It is left to be read again."""
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    connection.setblocking(False)
    loop.add_reader(connection.fileno(), readable.set)
    try:
        await asyncio.wait_for(readable.wait(), _OPENING_SECONDS)
    finally:
        loop.remove_reader(connection.fileno())
    return connection.recv(1, socket.MSG_PEEK)


async def _turn_away(scope: Scope, receive: Receive, send: Send) -> None:
    """A program is refused and not redirected, or it would go on sending its secrets in the clear first."""
    request = Request(scope)
    host, path = request.headers.get("host", ""), scope["raw_path"].decode("latin-1")
    is_for_a_page = request.method in ("GET", "HEAD") and re.match("/(?!api/)", path)
    answer: Response
    if (
        is_for_a_page
        and "authorization" not in request.headers
        and re.fullmatch(r"[\w.:\[\]-]+", host, re.ASCII)
    ):
        query = scope["query_string"].decode("latin-1")
        answer = RedirectResponse(f"https://{host}{path}" + (f"?{query}" if query else ""), 307)
    else:
        problem = {
            "type": "urn:fairhall:problem:https-only",
            "title": "Https only",
            "status": 403,
            "code": "https-only",
            "detail": "Use https://. Plain HTTP is only for a proxy that the server names in --proxy.",
        }
        answer = JSONResponse(problem, 403, media_type="application/problem+json")
    answer.headers["connection"] = "close"
    await answer(scope, receive, send)
