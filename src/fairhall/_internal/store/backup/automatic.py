"""Keep a worker backing the private cluster up for as long as a server runs, and record what it reports."""

import asyncio
import fcntl
import logging
import os
import signal
import sys
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

from fairhall._internal.refusals import Refusal
from fairhall._internal.store import alerts, pipeline
from fairhall._internal.store.backup import status
from fairhall._internal.store.backup.jobs import Job, Pace, Report
from fairhall._internal.store.connection.faults import OUTAGES
from fairhall._internal.store.database import Store
from fairhall._internal.store.install.cluster import Cluster

PACE = Pace()

_WORKER = (sys.executable, "-P", "-m", "fairhall._internal.store.backup.worker")
_FIRST_PAUSE_SECONDS = 2
_PARTING_SECONDS = 10
_QUIET = timedelta(days=1)

_log = logging.getLogger("fairhall")


@asynccontextmanager
async def running(store: Store, cluster: Cluster | None) -> AsyncIterator[None]:
    """As the block ends, the worker is given a moment to copy the last of the log."""
    tasks = []
    if cluster and status.is_automatic(store.settings):
        tasks = [
            asyncio.create_task(work) for work in (_Supervisor(store, cluster).run(), _raise_alerts(store))
        ]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


class _Supervisor:
    def __init__(self, store: Store, cluster: Cluster) -> None:
        self._store, self._cluster = store, cluster
        self._pause: float = _FIRST_PAUSE_SECONDS
        self._failure: str | None = None
        self._last: tuple[Process, bytes | None] | None = None

    async def run(self) -> None:
        while True:
            await asyncio.sleep(self._pause)
            try:
                # Of the servers that share a data folder, the one with this lock backs it up.
                with suppress(BlockingIOError), (self._cluster.folder / "backup.lock").open("a") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    await self._work()
            except OUTAGES as error:
                _log.warning("Backups were interrupted: %s", error)
            except Exception:
                _log.exception("Backups were interrupted.")

    async def _work(self) -> None:
        row = await self._store.pool.one(status.ROW())
        box = row.choice_box
        # A process that waits on a dead disk may outlive its killing, and another would only join it.
        if self._last and self._last[0].returncode is None and self._last[1] == box:
            return
        try:
            job = self._job(row)
        except Refusal as refusal:
            await self._record(Report(failure=refusal.sentence), box)
            return
        environment = {
            name: text for name, text in os.environ.items() if not name.startswith(("PG", "FAIRHALL_"))
        }
        worker = await asyncio.create_subprocess_exec(
            *_WORKER, stdin=PIPE, stdout=PIPE, env=environment, start_new_session=True
        )
        self._last, began = (worker, box), time.monotonic()
        try:
            has_worked = await self._follow(worker, job, box)
        finally:
            await _end(worker)
        # Each try begins with a base backup. One that keeps failing late must not keep the disks busy.
        longer = max(min(2 * self._pause, PACE.longest_pause_seconds), time.monotonic() - began)
        self._pause = _FIRST_PAUSE_SECONDS if has_worked else longer

    def _job(self, row: status.Row) -> Job:
        settings, due = self._store.settings, 0.0
        if row.tried_at and not row.trial_failure:
            due = PACE.trial_seconds - (row.now - row.tried_at).total_seconds()
        return Job(
            data_folder=self._cluster.folder,
            key_path=settings.key_path,
            postgres_bin=settings.postgres_bin,
            choice=status.unseal(self._store.keys, row.choice_box) if row.choice_box else None,
            trial_in_seconds=due,
            pace=PACE,
        )

    async def _follow(self, worker: Process, job: Job, box: bytes | None) -> bool:
        """Until the worker ends or hangs, or another folder is chosen. False if it failed before it had a whole set."""
        if not (worker.stdin and worker.stdout):
            raise TypeError("The worker has no pipes.")
        worker.stdin.write(job.model_dump_json().encode() + b"\n")
        report, has_worked = Report(), False
        while True:
            try:
                line = await asyncio.wait_for(worker.stdout.readline(), PACE.silence_seconds)
            except TimeoutError:
                _kill(worker)
                await self._record(Report(failure="The backup folder has stopped answering."), box)
                return has_worked
            if not line:
                await self._record(
                    Report(failure=report.failure or "The process that writes them ended."), box
                )
                return has_worked
            report = Report.model_validate_json(line)
            has_worked |= report.as_of is not None
            if not (report.as_of or report.failure):  # A try that has only begun has mended nothing yet.
                report.failure = self._failure
            with suppress(*OUTAGES):  # A busy database is no reason to stop copying it.
                await self._record(report, box)
                if (await self._store.pool.one(status.ROW())).choice_box != box:
                    self._failure = None
                    return True

    async def _record(self, report: Report, box: bytes | None) -> None:
        if report.failure and report.failure != self._failure:
            _log.error("Backups are failing. %s", report.failure)
        self._failure = report.failure
        await pipeline.write(self._store, lambda plan: status.record(plan, report, box))


async def _end(worker: Process) -> None:
    if worker.stdin:
        worker.stdin.close()
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(worker.wait(), _PARTING_SECONDS)
    finally:
        _kill(worker)


def _kill(worker: Process) -> None:
    if worker.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(worker.pid, signal.SIGKILL)


async def _raise_alerts(store: Store) -> None:
    """A problem must be seen twice running, so that one which mends itself at once troubles nobody."""
    seen: set[str] = set()
    while True:
        await asyncio.sleep(PACE.settle_seconds)
        with suppress(*OUTAGES):
            problems = (await status.read(store.pool, store.settings)).problems
            for kind in seen & problems.keys():
                await alerts.raise_alert_alone(store, "backups", kind, problems[kind], _QUIET)
            seen = set(problems)
