"""Clerks who sell one Hold'em ticket a request."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from benchmarks.rig.clients import Http
from benchmarks.rig.installation import Installation


async def clerks(site: Installation, count: int) -> list[str]:
    """Each at a retailer of their own."""
    return [(await site.hire("clerk", shop))[1] for shop in await site.venues("retailer", count)]


async def sellers(port: int, tokens: list[str]) -> list[Callable[[], Awaitable[object]]]:
    """They sell into the last of the five draws on sale, which closes after the benchmark has ended."""
    connections = [Http(port) for _ in tokens]
    while not (coming := (await connections[0].ask("GET", "/holdem", tokens[0]))["coming"]):
        await asyncio.sleep(0.1)
    slip = {
        "first_draw": coming[-1]["number"],
        "hands": 1,
        "draws": 1,
        "total_cents": 200,
        "age_confirmed": True,
    }
    return [
        partial(http.send, "POST", "/holdem/sales", token, slip)
        for http, token in zip(connections, tokens, strict=True)
    ]
