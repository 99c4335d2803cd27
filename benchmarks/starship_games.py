"""Whole games of 20 cards a second, from the deal to the last ball locked in. It has no target, and is for sizing."""

from functools import partial

from benchmarks.comparing import Comparison
from benchmarks.rig import pgbench
from benchmarks.rig.clients import Http
from benchmarks.rig.installation import installation
from benchmarks.starship_starts import start


async def measure() -> Comparison:
    requests = 0

    async def play(http: Http, token: str) -> None:
        nonlocal requests
        path, game = await start(http, [token]), None
        requests += 2
        while game is None or game["state"] == "playing":
            calls = len(game["balls"]) if game else 0
            flashing = game and any(card["flashing"] for card in game["cards"])
            step, call = ("marks", calls) if flashing else ("calls", calls + 1)
            game = (await http.ask("POST", f"{path}/{step}", token, {"call": call}))["game"]
            requests += 1

    async with installation() as site:
        [hall] = await site.venues("hall", 1)
        tokens = await site.seat(hall, pgbench.CLIENTS, 10**7)
        await pgbench.prepare(site)
        before = await site.sizes()
        with site.node() as node:
            work = [partial(play, Http(node.port), token) for token in tokens]
            played, ours, theirs = await pgbench.take_turns(site, work)
        note = f"{requests / played:.0f} requests a game; {await site.growth(before, played)}"
    return Comparison("games a second", ours, "pgbench", theirs, note)
