"""What every run does: players play and screens follow until the faults are over, and then the rounds end."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from random import Random

import httpx

from soak.checks import tables
from soak.client import Abandoned, Client
from soak.installation import Installation
from soak.journal import Journal
from soak.players.crowd import Player
from soak.players.screen import Screen
from soak.server import Server
from soak.transport import Transport

_DOUBLING = 0.15
_CHECKPOINT_SECONDS = 30
_RECOVERY_SECONDS = 180
_CATCH_UP_SECONDS = 30


@asynccontextmanager
async def visiting(
    nodes: Sequence[Server], journal: Journal, seed: int, slowness: float = 1
) -> AsyncIterator[Client]:
    """A client of all the nodes. On leaving, its late copies have been answered."""
    async with AsyncExitStack() as stack:
        connections = [
            await stack.enter_async_context(
                httpx.AsyncClient(base_url=f"http://{node.address}", trust_env=False, transport=Transport())
            )
            for node in nodes
        ]
        visitor = Client(connections, journal, Random(f"{seed} clients"), _DOUBLING, slowness)
        stack.callback(lambda: [copy.cancel() for copy in visitor.copies])  # If the run is interrupted.
        with suppress(Abandoned):
            yield visitor
        await asyncio.gather(*visitor.copies, return_exceptions=True)
        journal.wrong += [f"{node.name} ended by itself." for node in nodes if not node.alive]


async def through(
    faults: Callable[[], Awaitable[None]],
    database: Installation,
    visitor: Client,
    players: list[Player],
    screens: list[Screen],
) -> None:
    journal, over = visitor.journal, asyncio.Event()
    async with asyncio.TaskGroup() as group:
        following = [group.create_task(screen.follow(visitor.random)) for screen in screens]
        playing = {group.create_task(_until_abandoned(player, over)): player for player in players}
        group.create_task(_take_checkpoints(database, journal, over))
        await faults()
        over.set()
        _, stuck = await asyncio.wait(playing, timeout=_RECOVERY_SECONDS)
        journal.wrong += [
            f"A round of {playing[task].func.__module__} had not ended {_RECOVERY_SECONDS} seconds later."
            for task in stuck
        ]
        if not journal.wrong:
            await _catch_up(database, screens, journal)
        for task in following:
            task.cancel()


async def _until_abandoned(player: Player, over: asyncio.Event) -> None:
    with suppress(Abandoned):
        await player(over)


async def _take_checkpoints(database: Installation, journal: Journal, over: asyncio.Event) -> None:
    while not journal.wrong and not (over.is_set() and journal.checkpoints):
        healed, taken = over.is_set(), await database.command("checkpoint")
        if taken.returncode == 0:
            journal.checkpoints.append(taken.stdout)
        elif healed:
            return
        with suppress(TimeoutError):
            await asyncio.wait_for(over.wait(), 3 if taken.returncode else _CHECKPOINT_SECONDS)


async def _catch_up(database: Installation, screens: list[Screen], journal: Journal) -> None:
    """A stream that fell silent has no gap either."""
    last, deadline = await tables.last_events(database.url()), time.monotonic() + _CATCH_UP_SECONDS
    while behind := [name for s in screens for name, number in s.after.items() if number < last.get(name, 0)]:
        if time.monotonic() > deadline:
            journal.wrong.append(f"A screen never heard the last events of {behind[0]}.")
            return
        await asyncio.sleep(0.1)
