"""A screen's answer to a call. While any that counts answers, the hall is receiving its game and there is no outage."""

import asyncio
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fairhall._internal.hall.calling import presence, under_way
from fairhall._internal.store.database import Store
from fairhall._internal.store.pipeline import Command, Loader, Plan, ReadBack, run
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import BulkWrite, Query, Write

_TURN_SECONDS = 0.1

NOTE_HEARD = BulkWrite[int](
    """UPDATE hall_rounds SET heard = true WHERE round_id = ANY (ARRAY(
           SELECT round_id FROM hall_rounds WHERE hall_id = ANY ($1) AND state = 'playing' AND NOT heard
           ORDER BY hall_id FOR NO KEY UPDATE
       ))"""
)
"""It takes a hall's id. A game writes it for a mark too, since a mark shows that its terminal has the call."""
_AWAITED = """hall_rounds WHERE hall_id = ANY ($1::bigint[] || $2::bigint[]) AND state = 'playing' AND NOT heard
    AND (hall_id = ANY ($1) OR has_paper OR is_keyed)"""
"""$1 is the halls whose terminals have answered, and $2 is those whose console or wall has."""
_NOTE_HEARD_IF_FREE = Write[Collection[int], Collection[int]](
    f"""UPDATE hall_rounds SET heard = true
        WHERE round_id = ANY (ARRAY(SELECT round_id FROM {_AWAITED} FOR NO KEY UPDATE SKIP LOCKED))"""
)
_UNHEARD = Query[int, Collection[int], Collection[int]](f"SELECT hall_id FROM {_AWAITED}")


class _Answer(NamedTuple):
    hall_id: int
    terminal_id: int | None
    is_repeat: bool = False
    """Its player has been noted already. By now the game may be at its next call, which they have not answered."""


async def next_turn() -> None:
    """Answers to calls are half of a hall's requests, and no person waits for one. So they go on together."""
    await asyncio.sleep(-time.monotonic() % _TURN_SECONDS)


async def heard(store: Store, hall_id: int, terminal_id: int | None) -> None:
    """With no terminal it is from the console or the wall, and counts only where people play from those.

    It waits for a busy game's row by trying again, so that one hall cannot hold up the answers of the others.
    """
    answer = _Answer(hall_id, terminal_id)
    with under_way.in_hand(hall_id):
        while await under_way.lane(store).batcher(_hear_all).submit(answer):
            answer = answer._replace(is_repeat=True)
            await next_turn()


@dataclass(frozen=True)
class _Hear(Command[None, list[bool]]):
    """For the screens of all halls at once. It answers whether each one's hall was too busy to be told."""

    answers: Sequence[_Answer]
    keeps_plans = True

    async def load(self, tx: Loader) -> None:
        return None

    def decide(self, state: None, plan: Plan) -> ReadBack[list[bool]]:
        by_terminal = {one.hall_id for one in self.answers if one.terminal_id}
        in_room = {one.hall_id for one in self.answers if not one.terminal_id}
        presence.heard(
            plan, [one.terminal_id for one in self.answers if one.terminal_id and not one.is_repeat]
        )
        plan.write(_NOTE_HEARD_IF_FREE(by_terminal, in_room))

        async def still_unheard(db: Reader) -> list[bool]:
            unheard = await db.all(_UNHEARD(by_terminal, in_room))
            return [answer.hall_id in unheard for answer in self.answers]

        return ReadBack(still_unheard)


async def _hear_all(store: Store, answers: Sequence[_Answer]) -> list[bool]:
    return await run(store, _Hear(answers))
