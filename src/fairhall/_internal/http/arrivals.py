"""When a request reached this machine, which for a node that has been stalled is long before it was read."""

import asyncio
import re
import socket
import struct
import sys
from time import monotonic
from typing import Any

from starlette.types import Scope

_ARRIVED = "fairhall.arrived"
_SINCE_LAST_DATA = struct.Struct("52xI")
"""`tcpi_last_data_recv` in Linux's `struct tcp_info`, in milliseconds."""

TIMED_PATHS: list[re.Pattern[str]] = []
"""Of the routes that ask when their request arrived. Each adds its own as it is declared."""


def is_timed(path: str) -> bool:
    return any(timed.match(path) for timed in TIMED_PATHS)


def note(scope: Any, transport: asyncio.BaseTransport, *, not_before: float) -> None:
    """The request has just been read to its end.

    `not_before` is when the connection's last answer was sent. A client can hold that up by not reading it, and must
    not be able to park a request behind it and release that later under an early time.
    """
    scope[_ARRIVED] = max(monotonic() - _unread_seconds(transport), not_before)


def of(scope: Scope) -> float:
    """By `time.monotonic`. A request with no time noted has arrived now, and keeps that time if it is tried again."""
    arrived: float = scope.setdefault(_ARRIVED, monotonic())
    return arrived


def _unread_seconds(transport: asyncio.BaseTransport) -> float:
    """Only Linux says. A guess, such as the start of the stall, would let a late claim pass for one in time."""
    milliseconds = 0
    if sys.platform == "linux" and (connection := transport.get_extra_info("socket")):
        try:
            info = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _SINCE_LAST_DATA.size)
            [milliseconds] = _SINCE_LAST_DATA.unpack(info)
        except (OSError, struct.error):
            return 0
    return milliseconds / 1000
