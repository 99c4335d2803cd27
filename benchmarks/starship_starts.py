"""Games of 20 cards dealt, paid for and started a second, each for an account of its own. The baseline is TPC-B."""

import os
from functools import partial

from benchmarks.comparing import Comparison, require
from benchmarks.rig import pgbench
from benchmarks.rig.clients import Http
from benchmarks.rig.installation import installation

HALLS, PLAYERS = 40, 1000

CHOICE = {"pattern": "one-line", "price_cents": 25, "cards": 20}


async def start(http: Http, tokens: list[str]) -> str:
    token = tokens.pop()
    game = (await http.ask("POST", "/starship/games", token, CHOICE))["game"]
    shown = {
        "pattern": game["pattern"],
        "total_cents": game["stake_cents"],
        "serials": [card["serial"] for card in game["cards"]],
    }
    path = f"/starship/games/{game['id']}"
    await http.send("POST", f"{path}/start", token, shown | {"entropy": os.urandom(32).hex()})
    return path


async def measure() -> Comparison:
    async with installation() as site:
        halls = [await site.seat(hall, PLAYERS, 2000) for hall in await site.venues("hall", HALLS)]
        tokens = [token for across in zip(*halls, strict=True) for token in across]
        await pgbench.prepare(site)
        with site.node() as node:
            work = [partial(start, Http(node.port), tokens) for _ in range(pgbench.CLIENTS)]
            started, ours, theirs = await pgbench.take_turns(site, work)
        playing = await site.owner.fetchval("SELECT count(*) FROM starship_games WHERE state = 'playing'")
        require(started == playing, "Each start is one game")
    return Comparison("games a second", ours, "pgbench", theirs)
