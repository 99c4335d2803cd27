"""The time limits of the requests in hand. They share one timer, since a timer for each slowed ticket sales by 4%."""

import asyncio
from time import monotonic

_CHECK_SECONDS = 0.25


class Deadlines:
    def __init__(self) -> None:
        self._running: dict[asyncio.Timeout, float] = {}
        self._timer: asyncio.TimerHandle | None = None

    def start(self, timeout: asyncio.Timeout, seconds: float) -> None:
        """Stop it as soon as the timeout's block has ended."""
        self._running[timeout] = monotonic() + seconds
        self._timer = self._timer or self._check_later()

    def stop(self, timeout: asyncio.Timeout) -> None:
        self._running.pop(timeout, None)

    def _check_later(self) -> asyncio.TimerHandle:
        return asyncio.get_running_loop().call_later(_CHECK_SECONDS, self._check)

    def _check(self) -> None:
        now = monotonic()
        for timeout in [timeout for timeout, due in self._running.items() if due <= now]:
            self.stop(timeout)
            timeout.reschedule(0)
        self._timer = self._check_later() if self._running else None
