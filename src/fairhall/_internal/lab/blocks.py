"""A long simulation, cut into blocks that run on every core."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
Array = NDArray[Any]

_QUEUED = 64  # An interrupted run waits for no more blocks than this, and a long one holds no more.


@dataclass(frozen=True)
class Run:
    seed: int
    report: Callable[[str, int, int], None] = lambda study, done, total: None
    cores: int | None = None

    def blocks(
        self, study: str, total: int, size: int, work: Callable[[np.random.Generator, int], T]
    ) -> Iterator[T]:
        """Each block has a stream of its own and comes back in order, so the cores do not change a result."""

        def block(start: int) -> T:
            stream = np.random.SeedSequence(self.seed, spawn_key=(start // size, *study.encode()))
            return work(np.random.default_rng(stream), min(size, total - start))

        with ThreadPoolExecutor(self.cores or os.cpu_count()) as threads:
            for first in range(0, total, size * _QUEUED):
                starts = range(first, min(total, first + size * _QUEUED), size)
                for start, result in zip(starts, threads.map(block, starts), strict=True):
                    self.report(study, min(total, start + size), total)
                    yield result
