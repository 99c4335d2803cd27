"""Hold'em tickets a second into one draw, one a request, from 32 counters. The baseline is pgbench's TPC-B."""

from benchmarks.comparing import Comparison, require
from benchmarks.rig import pgbench, selling
from benchmarks.rig.installation import installation


async def measure() -> Comparison:
    async with installation() as site:
        tokens = await selling.clerks(site, pgbench.CLIENTS)
        await pgbench.prepare(site)
        before = await site.sizes()
        with site.node() as node:
            sold, ours, theirs = await pgbench.take_turns(site, await selling.sellers(node.port, tokens))
        require(
            sold == await site.owner.fetchval("SELECT count(*) FROM holdem_tickets"),
            "Each sale is one ticket",
        )
        note = await site.growth(before, sold)
    return Comparison("tickets a second", ours, "pgbench", theirs, note)
