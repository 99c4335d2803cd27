"""What a hall's last game left in its pools: odd cents, and any pool that nobody claimed. The next game takes them."""

from typing import Any

from fairhall._internal.games.big.stored import NAME
from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write

_ADD_HALLS = Write[str](
    """INSERT INTO big_pools (hall_id) SELECT venue_id FROM game_offers WHERE game = $1
       EXCEPT SELECT hall_id FROM big_pools ON CONFLICT DO NOTHING"""
)
_CARRIED = Query[dict[str, int], int]("SELECT carried FROM big_pools WHERE hall_id = $1")
_CARRY = Write[int, Any](
    "INSERT INTO big_pools (hall_id, carried) VALUES ($1, $2) ON CONFLICT (hall_id) DO UPDATE SET carried = $2"
)


def install(plan: Plan) -> None:
    plan.write(_ADD_HALLS(NAME))


async def carried(db: Reader, hall_id: int) -> dict[str, int]:
    return await db.first(_CARRIED(hall_id)) or {}


def carry(plan: Plan, hall_id: int, cents: dict[str, int]) -> None:
    plan.write(_CARRY(hall_id, cents))
