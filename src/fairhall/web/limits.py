"""The size of a request, and how many one caller may send."""

import time
from collections import Counter

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fairhall import sheets
from fairhall.refusals import Throttled

MOST_BODY_BYTES = 64 * 1024
_LARGER = {"/api/v1/venues/imports": sheets.MOST_BYTES, "/api/v1/venues/import-previews": sheets.MOST_BYTES}
MOST_FRAME_BYTES = 4 * 1024


class BodyLimit:
    """Starlette has a limit of its own, but answers in plain text and not with a problem."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size, most = 0, _LARGER.get(scope.get("path", ""), MOST_BODY_BYTES)

        async def limited() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > most:
                raise HTTPException(413, f"A body is at most {most:,} bytes")
            return message

        await self._app(scope, limited, send)


class RateLimit:
    """Counts each caller's requests on this node, second by second."""

    def __init__(self, per_second: int) -> None:
        self._per_second = per_second
        self._second = 0
        self._counts: Counter[str] = Counter()

    def count(self, caller: str) -> None:
        if (second := int(time.monotonic())) != self._second:
            self._second, self._counts = second, Counter()
        self._counts[caller] += 1
        if self._counts[caller] > self._per_second:
            raise Throttled("too-fast", f"One caller may send {self._per_second} requests a second.", 1)
