"""pgbench's TPC-B on the same PostgreSQL server, taking turns with Fairhall."""

import asyncio
import re
import statistics
import subprocess
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from benchmarks.comparing import Comparison
from benchmarks.rig import clients
from benchmarks.rig.installation import Installation
from fairhall._internal.office.audit import chain
from fairhall._internal.store.install import programs
from fairhall._internal.store.install.cluster import OWNER_ROLE

CLIENTS = 32
TURNS, SECONDS, WARM_UP = 5, 4, 1

_SCALE = 32


@dataclass(frozen=True)
class Turns:
    """How often the work was done in all, and the median rates."""

    done: int
    fairhall: float
    pgbench: float
    prepared: float

    def compared(self, unit: str, *notes: str) -> Comparison:
        beside = f"pgbench -M prepared: {self.prepared:,.0f}, a ratio of {self.fairhall / self.prepared:.3g}"
        return Comparison(unit, self.fairhall, "pgbench", self.pgbench, "; ".join([beside, *notes]))


async def take_turns(site: Installation, work: Sequence[Callable[[], Awaitable[object]]]) -> Turns:
    """A turn's clock runs until all its postings are in the hash chain and the daily totals."""
    total, ours, theirs, prepared = (await clients.repeat(work, WARM_UP))[0], [], [], []
    await site.settle_down()
    for turn in range(TURNS):
        began = time.monotonic()
        done, _ = await clients.repeat(work, SECONDS)
        await chain.checkpoint(site.store)
        ours.append(done / (time.monotonic() - began))
        total += done
        await site.settle_down()
        theirs.append(await _rate(site, "simple"))
        if turn % 2 == 0:
            prepared.append(await _rate(site, "prepared"))
    return Turns(total, *map(statistics.median, (ours, theirs, prepared)))


async def _rate(site: Installation, protocol: str) -> float:
    options = f"--client={CLIENTS}", "--jobs=2", f"--time={SECONDS}", f"--protocol={protocol}"
    said = await asyncio.to_thread(_run, site, *options)
    await site.settle_down()
    return float(re.findall(r"tps = ([\d.]+)", said)[-1])


async def prepare(site: Installation) -> None:
    await site.owner.execute("CREATE DATABASE pgbench")
    _run(site, "--initialize", f"--scale={_SCALE}", "--init-steps=dtGvp")
    await site.settle_down()


def _run(site: Installation, *options: str) -> str:
    command = [str(programs.find(None) / "pgbench"), *options, site.cluster.url(OWNER_ROLE, "pgbench")]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout
