"""The routine audit of one new day after 20 days of history, beside the same after 2.

Every day is played through the API, by the same players: see `rig/history.py`. On the first, one draw sells more
tickets than all the others of the history together. The two databases take turns, and the medians count.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.comparing import Comparison, require
from benchmarks.rig import history as days
from benchmarks.rig.history import History, history
from fairhall._internal.office.audit import audit

USUAL, LONG, TURNS = 2, 20, 7

# The kernel's own count for a child would include the memory of this process, from which it was forked.
_WITH_PEAK = """
import atexit, pathlib, re, runpy
atexit.register(lambda: print(re.findall(r"VmHWM:\\s+(\\d+)", pathlib.Path("/proc/self/status").read_text())[0]))
runpy.run_module("fairhall", run_name="__main__")"""


@dataclass(frozen=True)
class _Figures:
    full_seconds: float
    full_megabytes: float
    verify_megabytes: float
    close_seconds: float


async def measure() -> Comparison:
    async with history() as usual, history() as long:
        short, tenfold = await _prepare(usual, USUAL), await _prepare(long, LONG)
        times = [[await _routine(one) for one in (long, usual)] for _ in range(TURNS)]
        for one in (usual, long):
            await one.site.check({"holdem_tickets": one.sold, "starship_games": one.days * days.PLAYERS})
    on_long, on_usual = (1000 * statistics.median(of_one) for of_one in zip(*times, strict=True))
    note = (
        f"the full audit {tenfold.full_seconds:.1f} s against {short.full_seconds:.1f}, "
        f"in {tenfold.full_megabytes:.0f} MB against {short.full_megabytes:.0f}; "
        f"verify {tenfold.verify_megabytes:.0f} MB against {short.verify_megabytes:.0f}; "
        f"a hall's close {1000 * tenfold.close_seconds:.0f} ms against {1000 * short.close_seconds:.0f}"
    )
    return Comparison("ms", on_long, f"after {USUAL} days", on_usual, note)


async def _prepare(past: History, length: int) -> _Figures:
    """Play the history, audit it in full, and play one more day."""
    await past.play_day(rush=length * days.RETAILERS * days.SALES_EACH * 3 // 2)
    for _ in range(length - 1):
        await past.play_day()
    await past.site.settle_down()
    full_seconds = await _audit_in_full(past)
    data = "--data-dir", str(past.site.cluster.folder)
    full_megabytes = await _peak_megabytes("audit", *data)
    with tempfile.TemporaryDirectory() as out:
        await _peak_megabytes("records", *data, "--out", out)
        verify_megabytes = await _peak_megabytes("verify", "--key", str(Path(out, "public-key.pem")), out)
    await past.play_day()
    await past.site.settle_down()
    return _Figures(full_seconds, full_megabytes, verify_megabytes, past.close_seconds)


async def _audit_in_full(past: History) -> float:
    started = time.perf_counter()
    findings = (await audit.run(past.site.store, "benchmark")).findings
    seconds = time.perf_counter() - started
    require(not findings, f"The history passes the audit, and does not give {findings[:3]}")
    await past.site.owner.execute("CREATE TEMPORARY TABLE last_night AS TABLE audit_starting_point")
    return seconds


async def _routine(past: History) -> float:
    """With the writing of its own starting point. Last night's is put back first, so each turn has the same work."""
    await past.site.owner.execute(
        "UPDATE audit_starting_point SET (body, signature) = (SELECT body, signature FROM last_night)"
    )
    started = time.perf_counter()
    result = await audit.run(past.site.store, "benchmark", routine=True)
    seconds = time.perf_counter() - started
    require(result.routine and not result.findings, f"A routine audit passes, and does not give {result}")
    require(result.transactions >= days.RETAILERS * days.SALES_EACH, "It checks the whole of the new day")
    return seconds


async def _peak_megabytes(*arguments: str) -> float:
    process = await asyncio.create_subprocess_exec(
        sys.executable,
        "-c",
        _WITH_PEAK,
        *arguments,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    said = (await process.communicate())[0].decode()
    require(process.returncode == 0, f"fairhall {arguments[0]} succeeds, and does not say {said[-500:]}")
    return int(said.split()[-1]) / 1024
