"""pgbench's TPC-B on the same PostgreSQL server, taking turns with Fairhall."""

import asyncio
import re
import statistics
import subprocess
from collections.abc import Awaitable, Callable, Sequence

from benchmarks.rig import clients
from benchmarks.rig.installation import Installation
from fairhall._internal.store import programs
from fairhall._internal.store.cluster import OWNER_ROLE

CLIENTS = 32
TURNS, SECONDS, WARM_UP = 5, 4, 1

_SCALE = 32


async def take_turns(
    site: Installation, work: Sequence[Callable[[], Awaitable[object]]]
) -> tuple[int, float, float]:
    """How often the work was done in all, and the median rates of Fairhall and of pgbench."""
    total, ours, theirs = (await clients.repeat(work, WARM_UP))[0], [], []
    for _ in range(TURNS):
        done, seconds = await clients.repeat(work, SECONDS)
        total += done
        ours.append(done / seconds)
        await site.settle_down()
        said = await asyncio.to_thread(_run, site, f"--client={CLIENTS}", "--jobs=2", f"--time={SECONDS}")
        theirs.append(float(re.findall(r"tps = ([\d.]+)", said)[-1]))
        await site.settle_down()
    return total, statistics.median(ours), statistics.median(theirs)


async def prepare(site: Installation) -> None:
    await site.owner.execute("CREATE DATABASE pgbench")
    _run(site, "--initialize", f"--scale={_SCALE}", "--init-steps=dtGvp")
    await site.settle_down()


def _run(site: Installation, *options: str) -> str:
    command = [str(programs.find(None) / "pgbench"), *options, site.cluster.url(OWNER_ROLE, "pgbench")]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout
