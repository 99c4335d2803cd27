"""The process that writes automatic backups. It is apart from the server, so that a disk which hangs cannot hang play.

It reads a `Job` from standard input, writes a `Report` after each turn, and ends when its input does.
"""

import os
import signal
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress

import psycopg

from fairhall._internal.refusals import Refusal
from fairhall._internal.store.backup import places, replaying
from fairhall._internal.store.backup.copying import Copy
from fairhall._internal.store.backup.jobs import Job, Report
from fairhall._internal.store.backup.series import Series
from fairhall._internal.store.install.cluster import OWNER_ROLE, Cluster

_FAILURES = (Refusal, OSError, psycopg.Error)
_BUSY_TURN_SECONDS = 0.25


class Worker:
    def __init__(self, job: Job) -> None:
        self._job, self._cluster = job, Cluster(job.data_folder, job.postgres_bin)
        if job.choice:
            places.require_present(job.choice)
        self._folder = job.choice.folder if job.choice else places.beside(job.data_folder)
        self._same_disk = places.share_a_disk(self._folder, job.data_folder)
        self._series = Series(self._cluster, self._folder)
        self._whole: Copy | None = None
        self._next: Copy | None = None
        self._failure: str | None = None
        self._is_behind = False
        self._base_due = time.monotonic()
        self._trial_due = time.monotonic() + max(job.trial_in_seconds, job.pace.settle_seconds)
        self._trial: Future[None] | None = None
        self._trials = ThreadPoolExecutor(1)

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            _tell(self.take_turn())
            stop.wait(_BUSY_TURN_SECONDS if self._next or self._is_behind else self._job.pace.turn_seconds)
        while self._whole and not self._whole.catch_up():
            pass

    def take_turn(self) -> Report:
        self._is_behind = self._whole is not None and not self._whole.catch_up()
        self._renew()
        return self._report()

    def close(self) -> None:
        for copy in filter(None, (self._whole, self._next)):
            copy.close()

    def _renew(self) -> None:
        """The last set's log goes on until the next set is whole, and so also if that cannot be made."""
        try:
            if self._next is None and self._trial is None and time.monotonic() >= self._base_due:
                self._next = self._begin()
            if self._next:
                self._next.catch_up()
        except _FAILURES as error:
            if self._next:
                self._next.close()
            self._next, self._failure = None, _explain(error)
            self._base_due = time.monotonic() + self._job.pace.base_seconds / 24
            with suppress(OSError):
                self._series.remove_unfinished()
            if self._whole is None:
                raise
        if self._next and self._next.as_of:
            if self._whole:
                self._whole.close()
            self._whole, self._next, self._failure = self._next, None, None
            self._base_due = time.monotonic() + self._job.pace.base_seconds
            if not self._is_held():
                self._series.prune()

    def _begin(self) -> Copy:
        choice = self._job.choice
        if choice:
            places.require_present(choice)
        self._series.remove_unfinished()
        if not self._is_held():
            self._series.make_room()
        path = self._series.add(has_passphrase=choice is not None)
        return Copy(self._cluster, self._job.key_path, path, choice.pair if choice else None)

    def _is_held(self) -> bool:
        """A system that has gone back in time keeps its older sets, which may be the only record of what it lost."""
        with psycopg.connect(self._cluster.url(OWNER_ROLE)) as db:
            return bool(db.execute("SELECT FROM hold").rowcount)

    def _report(self) -> Report:
        report = Report(
            folder=str(self._folder),
            same_disk=self._same_disk,
            as_of=self._whole.as_of if self._whole else None,
            failure=self._failure,
        )
        if self._trial and self._trial.done():
            error, self._trial, report.tried = self._trial.exception(), None, True
            report.trial_failure = _explain(error) if error else None
            pace = self._job.pace
            self._trial_due = time.monotonic() + (pace.base_seconds if error else pace.trial_seconds)
            if error:  # The set may be at fault, and a new one is the cure.
                self._base_due = min(self._base_due, time.monotonic())
            elif self._job.choice and not self._is_held():
                self._series.remove_those_without_passphrase()
        elif self._whole and not (self._trial or self._next) and time.monotonic() >= self._trial_due:
            whole = self._whole
            self._trial = self._trials.submit(
                replaying.try_restoring, whole.path, whole.secret, self._cluster
            )
        return report


def _explain(error: BaseException) -> str:
    if isinstance(error, Refusal):
        return error.sentence
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error).partition("\n")[0].rstrip(".") + "."


def _tell(report: Report) -> None:
    with suppress(BrokenPipeError):  # The server was killed, and the last of its log is still worth copying.
        os.write(sys.stdout.fileno(), report.model_dump_json().encode() + b"\n")


def main() -> None:
    job, stop = Job.model_validate_json(sys.stdin.readline()), threading.Event()

    def wait_for_the_end() -> None:
        sys.stdin.read()
        stop.set()

    threading.Thread(target=wait_for_the_end, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    os.nice(5)
    cluster = Cluster(job.data_folder, job.postgres_bin)
    replaying.clear_trial(cluster)  # A worker that was killed may have left one running.
    try:
        with closing(Worker(job)) as worker:
            worker.run(stop)
    except _FAILURES as error:
        _tell(Report(failure=_explain(error)))
    replaying.clear_trial(cluster)
    os._exit(0)  # A trial's thread is not waited for.


if __name__ == "__main__":
    main()
