"""Reads a second of a hall's BIG games, from 32 terminals that hold cards. It has no target, and is for sizing.

Each terminal is in a hall of its own, so no read is shared. The note gives the rate when all are in one hall.
"""

from collections.abc import Awaitable, Callable
from functools import partial

from benchmarks.comparing import Comparison
from benchmarks.rig import bingo, pgbench
from benchmarks.rig.clients import Http
from benchmarks.rig.installation import Installation, installation
from fairhall._internal.venues.venues import Venue


async def measure() -> Comparison:
    async with installation() as site:
        busy, *quiet = await site.venues("hall", 1 + pgbench.CLIENTS)
        await pgbench.prepare(site)
        with site.node() as node:
            apart = [read for hall in quiet for read in await _readers(site, node.port, hall, 1)]
            _, ours, theirs = await pgbench.take_turns(site, apart)
            together = await _readers(site, node.port, busy, pgbench.CLIENTS)
            _, shared, _ = await pgbench.take_turns(site, together)
    return Comparison("reads a second", ours, "pgbench", theirs, f"{shared:,.0f} in one hall")


async def _readers(
    site: Installation, port: int, hall: Venue, players: int
) -> list[Callable[[], Awaitable[object]]]:
    _, caller = await site.hire("caller", hall)
    tokens = await site.seat(hall, players, 2000)
    await bingo.sell_cards(Http(port), caller, tokens)
    return [partial(Http(port).send, "GET", "/big", token) for token in tokens]
