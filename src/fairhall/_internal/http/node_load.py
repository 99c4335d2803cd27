"""What this node has in hand, and what it has done. These are plain numbers, because every request touches them."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from fairhall._internal.http.deadlines import Deadlines
from fairhall._internal.http.kept_marks import KeptMarks
from fairhall._internal.http.rate_limits import MOST_DOWNLOADS, BadTokens
from fairhall._internal.refusals import Overloaded
from fairhall._internal.settings import Settings

BOUNDS_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, float("inf"))


@dataclass(slots=True)
class Tally:
    statuses: defaultdict[int, int] = field(default_factory=lambda: defaultdict(int))
    buckets: list[int] = field(default_factory=lambda: [0] * len(BOUNDS_SECONDS))
    seconds: float = 0


class Load:
    def __init__(self, settings: Settings) -> None:
        self.most_requests, self.most_sockets = settings.most_requests, settings.most_sockets
        self.longest_wait_seconds = 2 * settings.wait_seconds + 1
        self.logs_requests = settings.log_requests
        self.bad_tokens = BadTokens(settings.requests_per_second)
        self.deadlines = Deadlines()
        self.marks = KeptMarks()
        self.requests = self.sockets = 0
        self.stopping = False
        self.shed: Counter[str] = Counter()
        self.tallies: defaultdict[tuple[str, str], Tally] = defaultdict(Tally)
        self._downloads: Counter[str] = Counter()

    def record(self, method: str, route: str, status: int, seconds: float) -> None:
        tally = self.tallies[method, route]
        tally.statuses[status] += 1
        tally.buckets[bisect_left(BOUNDS_SECONDS, seconds)] += 1
        tally.seconds += seconds

    @contextmanager
    def download(self, kind: str) -> Iterator[None]:
        if self._downloads[kind] >= MOST_DOWNLOADS[kind]:
            raise Overloaded(kind)
        self._downloads[kind] += 1
        try:
            yield
        finally:
            self._downloads[kind] -= 1
