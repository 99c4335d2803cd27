"""A node's one small commit each second. It marks the time, and gives the node a commit to look for later.

With it the node notices what no request would report: a clock that has stepped, a disk that has filled, a schema that
has been upgraded, and keys that have been rotated.
"""

import asyncio
import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count
from typing import NamedTuple
from uuid import UUID

import asyncpg

from fairhall._internal.store import alerts, pipeline
from fairhall._internal.store.connection.faults import OUTAGES, Fault
from fairhall._internal.store.continuity import clock_jumps, folder_stamp
from fairhall._internal.store.continuity.clock_jumps import ClockJump
from fairhall._internal.store.database import Store
from fairhall._internal.store.install import durability, schema
from fairhall._internal.store.secrets import key_changes
from fairhall._internal.store.sql import Query, Write
from fairhall._internal.time_limits import ORDINARY

_EVERY_SECONDS = 1
_BEATS_BETWEEN_CHECKS = 5
_LEAST_STEP = timedelta(seconds=2)
_LEAST_FAULT_SECONDS = 5
_QUIET = timedelta(days=1)
_LONGEST_STOP = timedelta(days=7)
_BEATS_BETWEEN_STAMPS = 60
# Unlike Linux's monotonic clock, this one counts the time for which the machine slept.
_UPTIME = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


class _Beat(NamedTuple):
    raw: datetime
    is_paused: bool
    set_back: timedelta | None
    beats: int
    synchronous: bool
    epoch: int


@dataclass(kw_only=True)
class _Pulse:
    node: UUID
    is_strict: bool
    key_fingerprint: str
    expected: timedelta | None
    is_measured: bool


# One statement, outside the pipeline, so that a node which freezes cannot be left holding the clock's lock.
_BEAT = Write[_Pulse](
    f"""
    WITH clock AS (SELECT * FROM advance_clock($expected, $is_measured)), beat AS (
        INSERT INTO node_heartbeats AS h (node, beats, at, synchronous, key_fingerprint)
        SELECT $node, 1, steady, $is_strict AND {durability.SYNCHRONOUS_SQL}, $key_fingerprint::text FROM clock
        ON CONFLICT (node) DO UPDATE SET beats = h.beats + 1, at = excluded.at, synchronous = excluded.synchronous,
            key_fingerprint = excluded.key_fingerprint
        RETURNING beats, synchronous
    )
    SELECT raw, steady < raw AS is_paused, set_back, beats, synchronous,
           coalesce((SELECT max(epoch) FROM epochs), 1) AS epoch FROM clock, beat"""
)

_HAS_STAFF = Query[bool]("SELECT EXISTS (SELECT FROM staff)")

# A heartbeat needs no new space. This writes a temporary file of a few hundred kilobytes beside the tables.
_USE_DISK = """
    SET LOCAL work_mem = '64kB'; SET LOCAL temp_tablespaces = ''; SELECT count(*) FROM generate_series(1, 20000)"""

_log = logging.getLogger("fairhall")


@dataclass(frozen=True)
class _Reading:
    """The database's clock, read between two moments of this node's own uptime."""

    raw: datetime
    asked: float
    answered: float


class Heartbeat:
    def __init__(self, store: Store) -> None:
        self._store = store.lane("heartbeat", 1, limits=ORDINARY)
        self._last: _Reading | None = None
        self._warned: set[str] = set()
        self._key_file_seen = 0
        self._is_paused = False

    async def run(self) -> None:
        """It ends only by refusing a schema that is newer than this code, or a key that it lacks."""
        for number in count():
            try:
                await self.once(thorough=number % _BEATS_BETWEEN_CHECKS == 0)
            except OUTAGES:
                pass  # The watch logs these, and the next beat tries again.
            except asyncpg.PostgresError:
                _log.exception("A heartbeat failed.")
            await asyncio.sleep(_EVERY_SECONDS)

    async def once(self, *, thorough: bool = True) -> None:
        pool = self._store.pool
        schema.is_current(await schema.revision(pool))
        await self._follow_keys()
        # While the disk is full no beat is made, so that the time counts as an outage.
        if thorough or pool.health.trouble:
            with suppress(asyncpg.ConfigurationLimitExceededError):  # temp_file_limit, and not the disk.
                await pool.execute(_USE_DISK)
        is_first = self._last is None
        await self._beat()
        if is_first or self._store.known.beats % _BEATS_BETWEEN_STAMPS == 0:
            await folder_stamp.renew(self._store, is_start=is_first)
        await self._report_faults()
        if thorough:
            await self._warn()

    async def _follow_keys(self) -> None:
        keys, path = self._store.keys, self._store.settings.key_path
        with suppress(OSError):
            if (seen := path.stat().st_ctime_ns) != self._key_file_seen:
                self._key_file_seen = seen
                key_changes.reread(keys, path)
        await key_changes.follow(self._store.pool, keys, path)

    async def _beat(self) -> None:
        known = self._store.known
        expected, covered, asked = (
            await self._expected_gap(),
            set(known.retry_keys),
            time.clock_gettime(_UPTIME),
        )
        pulse = _Pulse(
            node=known.node,
            is_strict=known.declared_strict,
            key_fingerprint=self._store.keys.held[-1].fingerprint,
            expected=expected,
            is_measured=self._last is not None,
        )
        [record] = await self._store.pool.fetch(_BEAT.text, *_BEAT(pulse).arguments)
        row = _Beat(**record)
        known.beats, known.synchronous, known.epoch = row.beats, row.synchronous, row.epoch
        known.retry_keys -= covered

        before, self._last = self._last, _Reading(row.raw, asked, time.clock_gettime(_UPTIME))
        if row.is_paused != self._is_paused:
            await self._report_pause(await clock_jumps.current(self._store.pool))
        elif row.set_back:
            await self._report_step("back", row.set_back, "Fairhall's time has not gone back with it.")
        elif before and not row.is_paused:
            gained = self._last.raw - before.raw - timedelta(seconds=self._last.answered - before.asked)
            if gained > _LEAST_STEP:
                await self._report_step(
                    "forward", gained, "Any time that Fairhall skipped counts as an outage."
                )

    async def _expected_gap(self) -> timedelta | None:
        """The most that can have passed since the last heartbeat. A node that is starting cannot know."""
        if self._last:
            return timedelta(seconds=time.clock_gettime(_UPTIME) - self._last.asked)
        # A demo, or an installation that is not set up, has nothing to lose however long it has been stopped.
        has_stakes = not self._store.settings.demo and await self._store.pool.one(_HAS_STAFF())
        return _LONGEST_STOP if has_stakes else None

    async def _report_pause(self, jump: ClockJump | None) -> None:
        await pipeline.write(self._store, clock_jumps.tell_screens)
        if jump:
            sentence = (
                f"The database's clock is about {_duration((jump.clock_says - jump.last_time).total_seconds())} past "
                "the last time that Fairhall knew. Play is paused until the clock is put right, or two people "
                "confirm the new time in the Office."
            )
            _log.error("%s", sentence)
            await alerts.raise_alert_alone(self._store, "clock-stepped", f"paused {jump.last_time}", sentence)
        else:
            _log.warning("The time is settled, and play goes on.")
        self._is_paused = jump is not None

    async def _report_step(self, way: str, step: timedelta, effect: str) -> None:
        sentence = f"The database's clock jumped {way} by about {_duration(step.total_seconds())}. {effect}"
        _log.error("%s", sentence)
        # Every node sees a step forward, and each measures it a little differently.
        subject = f"{way} {round(step / timedelta(minutes=1))}"
        await alerts.raise_alert_alone(self._store, "clock-stepped", subject, sentence)

    async def _report_faults(self) -> None:
        health = self._store.pool.health
        if health.trouble or not health.unreported:
            return
        # A failover passes through several faults. They are told as one, by the first.
        fault, began = next(iter(health.unreported.items()))
        if (seconds := time.monotonic() - began) >= _LEAST_FAULT_SECONDS or fault is Fault.FULL:
            sentence = f"Play stopped for {_duration(seconds)}. Requests were told: “{fault.sentence}”"
            await alerts.raise_alert_alone(self._store, fault.code, "", sentence)
        health.unreported.clear()

    async def _warn(self) -> None:
        found = await durability.read(self._store.pool, self._store.known.declared_strict)
        for kind, sentence in found.warnings.items():
            if kind not in self._warned:
                _log.warning("%s", sentence)
                await alerts.raise_alert_alone(self._store, "unsafe-database", kind, sentence, _QUIET)
        self._warned = set(found.warnings)


def _duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} seconds"
