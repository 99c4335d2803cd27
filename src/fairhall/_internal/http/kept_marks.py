"""A bingo player's marks are never shed for load, because a repeat would arrive later and could lose a prize.

A node keeps each mark, with its time of arrival, and tries it until it has been recorded or refused. That goes on
after its request has timed out, or its caller has hung up.
"""

import asyncio
import logging
import re
from collections import Counter
from functools import partial

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fairhall._internal.http import arrivals
from fairhall._internal.http.shortcut import replaying, whole_body
from fairhall._internal.refusals import Overloaded, Refusal, Throttled
from fairhall._internal.store.connection.faults import OUTAGES, DatabaseFault

MOST_MARKS = 20_000
MOST_OF_ONE_PLAYER = 32
MOST_MARK_BYTES = 8 * 1024

_PLAYER = re.compile(rb"(?i:bearer) +player_")
_MOST_TRIES, _LONGEST_REST_SECONDS = 300, 2
_LOOK_SECONDS = 0.25

_log = logging.getLogger("fairhall")


def is_mark(path: str, authorization: bytes, declared_bytes: int) -> bool:
    """A player's request to a route that takes `Arrived`. With a larger body, or no declared size, it is not kept."""
    return (
        arrivals.is_timed(path)
        and 0 < declared_bytes <= MOST_MARK_BYTES
        and bool(_PLAYER.match(authorization))
    )


class KeptMarks:
    def __init__(self) -> None:
        self._places = 0
        self._places_of: Counter[bytes] = Counter()
        self._kept: dict[tuple[bytes, str, bytes], asyncio.Task[list[Message]]] = {}

    def keeping(self, app: ASGIApp, token: bytes) -> ASGIApp:
        return partial(self._answer, app, token)

    async def _answer(self, app: ASGIApp, token: bytes, scope: Scope, receive: Receive, send: Send) -> None:
        """The request has a place while it waits. If it ends before its mark does, the mark takes over that place."""
        self._take_place(token)
        own = None
        try:
            body = await whole_body(receive)
            name = token, scope["path"], body
            if name not in self._kept:  # A repeat waits for the first, which arrived earlier.
                arrivals.of(scope)
                own = self._kept[name] = asyncio.create_task(_until_answered(app, scope, body))
                own.add_done_callback(lambda _: self._kept.pop(name))
            for message in await _while_database_answers(self._kept[name], scope):
                await send(dict(message))
        finally:
            if own and not own.done():
                own.add_done_callback(partial(self._end_unheard, token))
            else:
                self._leave_place(token)

    def _take_place(self, token: bytes) -> None:
        if self._places_of[token] >= MOST_OF_ONE_PLAYER:
            raise Throttled("too-fast", f"A player may have {MOST_OF_ONE_PLAYER} marks waiting.", 1)
        if self._places >= MOST_MARKS:
            raise Overloaded("marks")
        self._places += 1
        self._places_of[token] += 1

    def _leave_place(self, token: bytes) -> None:
        self._places -= 1
        self._places_of[token] -= 1
        if not self._places_of[token]:
            del self._places_of[token]

    def _end_unheard(self, token: bytes, mark: asyncio.Task[list[Message]]) -> None:
        self._leave_place(token)
        if not mark.cancelled() and (error := mark.exception()) and not isinstance(error, Refusal):
            _log.error("A mark could not be recorded: %s", type(error).__name__)


async def _until_answered(app: ASGIApp, scope: Scope, body: bytes) -> list[Message]:
    """A mark that is recorded twice changes nothing, so it does not matter whether a failed try had committed."""
    for tries in range(_MOST_TRIES - 1):
        try:
            return await _try(app, scope, body)
        except OUTAGES:
            await asyncio.sleep(min(0.05 * tries**2, _LONGEST_REST_SECONDS))
    return await _try(app, scope, body)


async def _try(app: ASGIApp, scope: Scope, body: bytes) -> list[Message]:
    answer: list[Message] = []

    async def collect(message: Message) -> None:
        answer.append(message)

    async def hung_up() -> Message:
        return {"type": "http.disconnect"}

    await app(scope, replaying(body, hung_up), collect)
    return answer


async def _while_database_answers(mark: asyncio.Task[list[Message]], scope: Scope) -> list[Message]:
    """A node that has lost the database says so, because another may still have it. It keeps the mark all the same."""
    while not (await asyncio.wait([mark], timeout=_LOOK_SECONDS))[0]:
        if fault := scope["app"].state.store.pool.health.fault:
            raise DatabaseFault(fault)
    return mark.result()
