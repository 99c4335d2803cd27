"""Play on three nodes while things break, and check that nothing was lost. The last line is JSON."""

import argparse
import json
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

import uvloop

from soak import findings
from soak import run as ordinary
from soak.failover import run as failover
from soak.failover.cluster import Stuck
from soak.failover.faults import FAULTS, LOSING_COMMITS, STANDBY_FROZEN
from soak.plants import PLANTS

_SUMMARY = ("faults", "failovers", "lost", "doubled", "longest_pause_seconds")
_MOST_PLAYERS = 130  # More would pass Fairhall's limit on web accounts registered from one address.


def _read_plan() -> ordinary.Plan | failover.Plan:
    parser = argparse.ArgumentParser(prog="python -m soak", description=__doc__)
    parser.add_argument(
        "--faults", type=int, help="How many. Default: 200, or 24 with --failover, of which 20 are failovers."
    )
    parser.add_argument("--seed", type=int, default=1, help="Fixes the order of the faults. Default: 1.")
    parser.add_argument(
        "--gap", type=float, help="Mean seconds between faults. Default: 2.5, or 3 with --failover."
    )
    parser.add_argument("--plant", choices=PLANTS, help="Give the nodes this bug. The run should then fail.")
    group = parser.add_argument_group("failover")
    group.add_argument("--failover", action="store_true", help="Run on Patroni, and take the primary away.")
    group.add_argument("--kinds", nargs="+", choices=FAULTS, help="Only these faults. Default: all.")
    group.add_argument("--players", type=int, help="At least this many. Default: 100.")
    group.add_argument(
        "--asynchronous",
        action="store_true",
        help="Wait for no standby, so that a failover loses commits. The run should then fail.",
    )
    asked = parser.parse_args()
    usual_faults, usual_gap = (24, 3) if asked.failover else (200, 2.5)
    faults = usual_faults if asked.faults is None else asked.faults
    gap = usual_gap if asked.gap is None else asked.gap
    if not (1 <= faults <= 100_000 and 0 <= gap <= 600):
        parser.error("--faults is from 1 to 100000, and --gap from 0 to 600.")
    if not asked.failover:
        if asked.kinds or asked.players is not None or asked.asynchronous:
            parser.error("--kinds, --players and --asynchronous need --failover.")
        return ordinary.Plan(faults, asked.seed, gap, asked.plant)
    players = 100 if asked.players is None else asked.players
    if not 1 <= players <= _MOST_PLAYERS:
        parser.error(f"--players is from 1 to {_MOST_PLAYERS}.")
    kinds = asked.kinds or ([LOSING_COMMITS] if asked.asynchronous else list(FAULTS))
    if asked.asynchronous and STANDBY_FROZEN in kinds:
        parser.error(f"With --asynchronous there is no synchronous standby for {STANDBY_FROZEN} to strike.")
    return failover.Plan(faults, asked.seed, gap, asked.plant, kinds, players, asked.asynchronous)


def main() -> int:
    plan, began = _read_plan(), time.monotonic()
    # An interruption unwinds the run, so that nothing is left running.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    folder = Path(tempfile.mkdtemp(prefix="fairhall-soak-"))
    try:
        figures, wrong = uvloop.run(
            failover.run(plan, folder) if isinstance(plan, failover.Plan) else ordinary.run(plan, folder)
        )
    except Stuck as failure:
        sys.exit(f"{failure} The logs are in {folder}")
    for sentence in wrong[:30]:
        print(f"WRONG  {sentence}")
    if wrong:
        print(f"The logs, the records and the database are in {folder}")
    else:
        shutil.rmtree(folder)
    outcome = {"passed": not wrong, **findings.tally(wrong), "seconds": round(time.monotonic() - began)}
    result = {**outcome, **figures, "wrong_count": len(wrong), "wrong": wrong[:30]}
    print(json.dumps(result))
    if isinstance(plan, failover.Plan):
        print(json.dumps({name: result[name] for name in _SUMMARY}))
    return 1 if wrong else 0


sys.exit(main())
