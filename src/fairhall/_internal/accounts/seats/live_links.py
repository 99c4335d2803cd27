"""Heartbeats for this node's WebSockets, and an end to those whose tokens have died."""

import asyncio
import logging
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import cycle
from typing import NamedTuple

from pydantic_core import to_json

from fairhall._internal.accounts.callers import identify
from fairhall._internal.accounts.seats import seats
from fairhall._internal.http.sockets import Socket, text_frame
from fairhall._internal.refusals import Overloaded, Refusal
from fairhall._internal.store.connection.faults import OUTAGES
from fairhall._internal.store.database import Store
from fairhall._internal.store.sql import PLANNED_APART, Query

HEARTBEAT_SECONDS = 10

_TURNS = 40
_REFUSED, _TRY_AGAIN = 1008, 1013
_CHECK_SECONDS = 1

_log = logging.getLogger("fairhall")


class _Checked(NamedTuple):
    now: datetime
    doubtful: list[bytes]


# `identify` has the last word, but it builds a caller for each token, which is dear for thousands that are alive.
_CHECK = Query[_Checked, Collection[bytes], timedelta, timedelta](
    f"""SELECT now, ARRAY(SELECT digest FROM unnest($1::bytea[]) digest WHERE NOT coalesce(
           (SELECT revoked_at IS NULL FROM devices WHERE token_digest = digest LIMIT 1),
           (SELECT CASE WHEN device_id IS NULL THEN now - active_at < $3 ELSE now - active_at < $2
                            AND device_token_digest = (SELECT token_digest FROM devices WHERE id = device_id) END
            FROM seats WHERE token_digest = digest LIMIT 1),
           (SELECT expires_at > now AND (SELECT active FROM staff WHERE id = staff_id)
            FROM staff_sessions WHERE token_digest = digest LIMIT 1),
           false
       )) AS doubtful FROM (SELECT steady_clock() {PLANNED_APART}) c (now)"""
)


class _Token(NamedTuple):
    text: str
    digest: bytes


class Links:
    """The sockets take turns, so that a hall which connected at once does not beat at once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._turns: list[dict[Socket, _Token | None]] = [{} for _ in range(_TURNS)]
        self._next_to_fill = cycle(self._turns)

    @contextmanager
    def keeping(self, socket: Socket, token: str | None) -> Iterator[None]:
        turn = next(self._next_to_fill)
        turn[socket] = _Token(token, self._store.keys.digest("token", token)) if token else None
        try:
            yield
        finally:
            del turn[socket]

    async def run(self) -> None:
        due = time.monotonic()
        async with asyncio.TaskGroup() as tasks:
            for turn in cycle(self._turns):
                due = max(due + HEARTBEAT_SECONDS / _TURNS, time.monotonic())
                await asyncio.sleep(due - time.monotonic())
                if turn:
                    tasks.create_task(_beat(list(turn), tasks.create_task(self._check(dict(turn)))))

    async def _check(self, turn: dict[Socket, _Token | None]) -> datetime | None:
        """Returns the time. A screen must not look live while its node has no database, so it is then sent away."""
        store, tokens = self._store, {socket: token for socket, token in turn.items() if token}
        idle = timedelta(seconds=store.settings.idle_seconds), timedelta(seconds=seats.WEB_IDLE_SECONDS)
        try:
            now, doubtful = await store.pool.one(_CHECK([one.digest for one in tokens.values()], *idle))
            await asyncio.gather(
                *(self._ask(socket, one.text) for socket, one in tokens.items() if one.digest in doubtful)
            )
        except Overloaded:
            return None  # Closing every link would only add to the load.
        except Exception as error:
            if not isinstance(error, OUTAGES):
                _log.exception("The tokens of live links could not be checked.")
            for socket in turn:
                send_away(socket)
            return None
        return now

    async def _ask(self, socket: Socket, token: str) -> None:
        try:
            await identify(self._store, token)
        except Refusal as refusal:
            refuse(socket, refusal)


async def _beat(sockets: list[Socket], check: asyncio.Task[datetime | None]) -> None:
    """It does not wait for a slow check, because a late heartbeat would make every screen connect again."""
    await asyncio.wait([check], timeout=_CHECK_SECONDS)
    frame = text_frame(to_json({"kind": "heartbeat", "at": check.result() if check.done() else None}))
    for socket in sockets:
        socket.beat(frame)


def refuse(socket: Socket, refusal: Refusal) -> None:
    socket.end(
        _REFUSED, text_frame(to_json({"kind": "refused", "code": refusal.code, "detail": refusal.sentence}))
    )


def send_away(socket: Socket) -> None:
    """The screen connects again, perhaps to a node that is in better health."""
    socket.end(_TRY_AGAIN)
