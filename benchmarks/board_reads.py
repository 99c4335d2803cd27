"""Reads of Hold'em's board a second from 32 screens, with six results on it. It has no target, and is for sizing."""

import asyncio
from functools import partial

from benchmarks.comparing import Comparison
from benchmarks.rig import pgbench
from benchmarks.rig.clients import Http
from benchmarks.rig.installation import Installation, installation

RECENT = 6


async def measure() -> Comparison:
    async with installation() as site:
        await site.venues("retailer", 1)
        await pgbench.prepare(site)
        with site.node() as node:
            await _make_draws(site, Http(node.port))
            work = [partial(Http(node.port).send, "GET", "/holdem", "") for _ in range(pgbench.CLIENTS)]
            _, ours, theirs = await pgbench.take_turns(site, work)
    return Comparison("reads a second", ours, "pgbench", theirs)


async def _make_draws(site: Installation, http: Http) -> None:
    while len((await http.ask("GET", "/holdem", ""))["recent"]) < RECENT:
        await site.owner.execute(
            """UPDATE holdem_draws SET closes_at = clock() - interval '2 minutes',
                   draws_at = clock() - interval '1 minute', dealt_at = clock()
               WHERE round_id IN (SELECT round_id FROM holdem_draws ORDER BY 1 LIMIT $1) AND state = 'open'""",
            RECENT,
        )
        await asyncio.sleep(0.5)
