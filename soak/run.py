"""One run: set up, play through the faults, let the rounds end, and check."""

import asyncio
import time
from contextlib import AsyncExitStack, suppress
from dataclasses import asdict, dataclass
from random import Random

import httpx

from fairhall._internal.store.cluster import Cluster
from soak import faults, province, venues, verdict
from soak.checks import tables
from soak.client import Abandoned, Client
from soak.journal import Journal
from soak.players import crowd
from soak.players.screen import Screen
from soak.province import Database, Province

_DOUBLING = 0.15
_CHECKPOINT_SECONDS = 30
_RECOVERY_SECONDS = 180
_CATCH_UP_SECONDS = 30


@dataclass(frozen=True)
class Plan:
    faults: int
    seed: int
    gap: float
    plant: str | None


async def run(plan: Plan, cluster: Cluster) -> tuple[dict[str, object], list[str]]:
    """The figures, and what is wrong."""
    began, database, journal = time.monotonic(), Database(cluster), Journal()
    places = await venues.prepare(database)
    async with province.running(database, plan.plant) as running, AsyncExitStack() as stack:
        nodes = [
            await stack.enter_async_context(
                httpx.AsyncClient(base_url=f"http://{n.address}", trust_env=False)
            )
            for n in running.nodes
        ]
        visitor = Client(nodes, journal, Random(f"{plan.seed} clients"), _DOUBLING)
        with suppress(Abandoned):
            await _play(plan, running, places, visitor)
        await asyncio.gather(*visitor.copies, return_exceptions=True)
        journal.wrong += [f"{node.name} ended by itself." for node in running.nodes if not node.alive]
    rounds, wrong = await verdict.reach(database, journal)
    figures = asdict(plan) | {
        "faults": journal.faults.total(),
        "seconds": round(time.monotonic() - began),
        "faults_by_kind": journal.faults,
        "requests": journal.requests,
        "acknowledged": dict(sorted(journal.acts.items())),
        "rounds": rounds,
        "compared": {
            "ledger_entries": journal.movements.total(),
            "wagers": len(journal.wagers),
            "marked_numbers": sum(map(len, journal.marks_acknowledged.values())),
            "balls_cards_and_commitments": len(journal.shown),
            "live_events": len(journal.events),
            "checkpoints": len(journal.checkpoints),
        },
    }
    return figures, wrong


async def _play(plan: Plan, running: Province, places: venues.Venues, visitor: Client) -> None:
    journal, over = visitor.journal, asyncio.Event()
    players = await crowd.gather(visitor, places)
    screens = [Screen(hall.device_tokens[0], journal) for hall in places.halls]
    addresses = [node.address for node in running.nodes]
    async with asyncio.TaskGroup() as group:
        following = [group.create_task(screen.follow(addresses, visitor.random)) for screen in screens]
        playing = [group.create_task(_until_abandoned(player, over)) for player in players]
        group.create_task(_take_checkpoints(running.database, journal, over))
        await faults.inflict(running, journal, plan.faults, plan.gap, plan.seed)
        over.set()
        _, stuck = await asyncio.wait(playing, timeout=_RECOVERY_SECONDS)
        if stuck:
            journal.wrong.append(
                f"{len(stuck)} players' rounds had not ended {_RECOVERY_SECONDS} seconds later."
            )
        if not journal.wrong:
            await _catch_up(running.database, screens, journal)
        for task in following:
            task.cancel()


async def _until_abandoned(player: crowd.Player, over: asyncio.Event) -> None:
    with suppress(Abandoned):
        await player(over)


async def _take_checkpoints(database: Database, journal: Journal, over: asyncio.Event) -> None:
    while not journal.wrong and not (over.is_set() and journal.checkpoints):
        healed, taken = over.is_set(), await database.command("checkpoint")
        if taken.returncode == 0:
            journal.checkpoints.append(taken.stdout)
        elif healed:
            return
        with suppress(TimeoutError):
            await asyncio.wait_for(over.wait(), 3 if taken.returncode else _CHECKPOINT_SECONDS)


async def _catch_up(database: Database, screens: list[Screen], journal: Journal) -> None:
    """A stream that fell silent has no gap either."""
    last, deadline = await tables.last_events(database.url()), time.monotonic() + _CATCH_UP_SECONDS
    while behind := [name for s in screens for name, number in s.after.items() if number < last.get(name, 0)]:
        if time.monotonic() > deadline:
            journal.wrong.append(f"A screen never heard the last events of {behind[0]}.")
            return
        await asyncio.sleep(0.1)
