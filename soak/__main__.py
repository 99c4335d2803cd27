"""Play on three nodes while things break, and check that nothing was lost. The last line is JSON."""

import argparse
import asyncio
import json
import shutil
import signal
import sys
import tempfile
from pathlib import Path

from fairhall._internal.store.cluster import Cluster
from soak.plants import PLANTS
from soak.run import Plan, run


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m soak", description=__doc__)
    parser.add_argument("--faults", type=int, default=200, help="How many. Default: 200.")
    parser.add_argument("--seed", type=int, default=1, help="Fixes the order of the faults. Default: 1.")
    parser.add_argument("--gap", type=float, default=2.5, help="Mean seconds between faults. Default: 2.5.")
    parser.add_argument("--plant", choices=PLANTS, help="Give the nodes this bug. The run should then fail.")
    plan = Plan(**vars(parser.parse_args()))
    if not (1 <= plan.faults <= 100_000 and 0 <= plan.gap <= 600):
        parser.error("--faults is from 1 to 100000, and --gap from 0 to 600.")
    signal.signal(
        signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT)
    )  # So that nothing is left running.
    folder = Path(tempfile.mkdtemp(prefix="fairhall-soak-"))
    cluster = Cluster(folder)
    with cluster.in_use():
        figures, wrong = asyncio.run(run(plan, cluster))
    for sentence in wrong[:30]:
        print(f"WRONG  {sentence}")
    if wrong:
        print(f"The logs, the records and the database are in {folder}")
    else:
        shutil.rmtree(folder)
    print(json.dumps({"passed": not wrong, **figures, "wrong_count": len(wrong), "wrong": wrong[:30]}))
    return 1 if wrong else 0


sys.exit(main())
