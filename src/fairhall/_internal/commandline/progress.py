"""How far long work has come, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from fairhall._internal.commandline import options

Report = Callable[[str, int, int], None]
"""Takes the name of the work, how much of it is done, and how much there is."""

_SECONDS_A_LINE = 5


@contextmanager
def shown() -> Iterator[Report]:
    """A bar on a terminal, and in a log a line now and then."""
    if not sys.stderr.isatty():
        yield _lines()
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = cache(bar.add_task)
        yield lambda work, done, total: bar.update(task(work), completed=done, total=total)


def _lines() -> Report:
    last = time.monotonic()

    def report(work: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_A_LINE:
            last = time.monotonic()
            options.say(f"{work}: {done:,} of {total:,}")

    return report
