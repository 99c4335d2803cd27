"""When a request reached this machine, which for a node that has been stalled is long before it was read."""

import asyncio
import re
import socket
import struct
import sys
from time import monotonic

from starlette.types import Scope

CONNECTION = "fairhall.connection"
"""In a scope, an object whose `arrived` is the time of the request that is being answered, if it was given one."""

_ARRIVED = "fairhall.arrived"
_SINCE_LAST_DATA = struct.Struct("52xI")
"""`tcpi_last_data_recv` in Linux's `struct tcp_info`, in milliseconds."""

_timed_paths: set[str] = set()
_timed = re.compile("(?!)")


def time_route(template: str) -> None:
    """For a route that asks when its request arrived."""
    global _timed
    _timed_paths.add("[^/]+".join(map(re.escape, re.split("{.*?}", template))))
    _timed = re.compile("|".join(_timed_paths))


def is_timed(path: str) -> bool:
    return _timed.fullmatch(path) is not None


def of_last_byte(transport: asyncio.BaseTransport, *, not_before: float) -> float:
    """For a request that has just been read to its end.

    `not_before` is when the connection's last answer was sent. A client can hold that up by not reading it, and must
    not be able to park a request behind it and release that later under an early time.
    """
    return max(monotonic() - _unread_seconds(transport), not_before)


def of(scope: Scope) -> float:
    """By `time.monotonic`. A request that was given no time has arrived now. It keeps its time if it is tried again."""
    given: float = getattr(scope.get(CONNECTION), "arrived", None) or monotonic()
    arrived: float = scope.setdefault(_ARRIVED, given)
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
