"""The marks and claims that this node has received and not yet recorded. Nothing else may make them late."""

import asyncio
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from fairhall._internal.store.database import Store
from fairhall._internal.store.pipeline import Command, run

Answer = TypeVar("Answer")

_OWN_CONNECTIONS = 3
_LET_THROUGH_SECONDS = 1
_by_round: dict[int, set[asyncio.Future[None]]] = {}
_lanes: WeakKeyDictionary[Store, Store] = WeakKeyDictionary()


def lane(store: Store) -> Store:
    """Marks have connections and queues of their own, so that no other request can make one wait."""
    if store not in _lanes:
        pool = store.pool
        own = _lanes[store] = store.lane("marks", _OWN_CONNECTIONS, pool.wait_seconds, pool.limits)
        own.pool.waiting_room = pool.waiting_room or pool
    return _lanes[store]


async def record(store: Store, round_id: int, mark: Command[Any, Answer]) -> Answer:
    recorded: asyncio.Future[None] = asyncio.get_running_loop().create_future()
    _by_round.setdefault(round_id, set()).add(recorded)
    try:
        return await run(lane(store), mark)
    finally:
        recorded.set_result(None)
        _by_round[round_id].remove(recorded)
        if not _by_round[round_id]:
            del _by_round[round_id]


async def let_through(round_id: int) -> None:
    """Before a window closes, give the marks that this node already has for the game a moment to be recorded."""
    if round_id in _by_round:
        await asyncio.wait(_by_round[round_id], timeout=_LET_THROUGH_SECONDS)
