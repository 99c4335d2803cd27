"""A pytest plugin that starts the longest tests first, so that no worker is left with one at the end.

A test is known by its name, so it can move to another file. One that is not listed runs after those that are.
"""

import json
from collections import Counter

from tests.support.files import ROOT

_FILE = ROOT / "tests" / "durations.json"
_LEAST_SECONDS = 5


def pytest_addoption(parser):
    parser.addoption("--record-durations", action="store_true", help="Rewrite tests/durations.json.")


def pytest_collection_modifyitems(items):
    seconds = json.loads(_FILE.read_text())
    items.sort(key=lambda item: -seconds.get(_name(item.nodeid), 0))


def pytest_terminal_summary(terminalreporter, config):
    if config.getoption("record_durations"):
        seconds = Counter()
        for reports in terminalreporter.stats.values():
            for report in reports:
                if getattr(report, "when", None) == "call":
                    seconds[_name(report.nodeid)] = max(seconds[_name(report.nodeid)], report.duration)
        long = {name: round(taken) for name, taken in sorted(seconds.items()) if taken >= _LEAST_SECONDS}
        _FILE.write_text(json.dumps(long, indent=0) + "\n")


def _name(node_id):
    """Without its file, its parameters, or the group that xdist adds."""
    return node_id.partition("::")[2].partition("[")[0].partition("@")[0]
