"""Hands a stream's events to every screen on this node that follows it."""

import asyncio
import logging
from collections.abc import AsyncGenerator
from dataclasses import dataclass, field

from pydantic import TypeAdapter

from fairhall._internal.store import events
from fairhall._internal.store.database import Store
from fairhall._internal.store.events import Event

_BATCH = 200
_EVENT = TypeAdapter(Event)

_log = logging.getLogger("fairhall")

_Frames = list[tuple[int, str]]


@dataclass
class _Lull:
    """The time from one notification to the next. Followers at the same number share one read in it."""

    over: asyncio.Event = field(default_factory=asyncio.Event)
    reads: dict[int, asyncio.Task[_Frames]] = field(default_factory=dict)
    tip: int | None = None
    """The number at which followers have caught up and are waiting."""


@dataclass
class _Stream:
    followers: int = 0
    lull: _Lull = field(default_factory=_Lull)


class Hub:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._streams: dict[str, _Stream] = {}

    async def run(self) -> None:
        while True:
            try:
                await events.listen(self._store, self._wake, self._wake_all)
            except Exception as error:
                if not self._store.pool.away:  # Otherwise it has been logged once already.
                    _log.warning("Live updates lost the database: %s", type(error).__name__)
                await asyncio.sleep(0.25 if self._store.pool.away else 1)

    def devices(self) -> list[int]:
        """Those whose streams are being followed, by themselves or by their players."""
        return [int(name.removeprefix("device:")) for name in self._streams if name.startswith("device:")]

    async def follow(self, name: str, after: int) -> AsyncGenerator[str, None]:
        """Each event after a number, as JSON. A slow follower reads at its own pace and holds nobody back."""
        stream = self._streams.setdefault(name, _Stream())
        stream.followers += 1
        try:
            while True:
                lull = stream.lull
                frames = await asyncio.shield(self._shared_read(name, after, lull))
                for after, frame in frames:  # noqa: B007 (The next read starts from it.)
                    yield frame
                if len(frames) < _BATCH:
                    lull.tip = after
                    await lull.over.wait()
        finally:
            stream.followers -= 1
            if not stream.followers:
                del self._streams[name]

    def _shared_read(self, name: str, after: int, lull: _Lull) -> asyncio.Task[_Frames]:
        if after not in lull.reads:
            lull.reads[after] = asyncio.create_task(self._read(name, after, lull))
            # Its failure is taken here, since no follower may be left to see it.
            lull.reads[after].add_done_callback(lambda read: read.cancelled() or read.exception())
        return lull.reads[after]

    async def _read(self, name: str, after: int, lull: _Lull) -> _Frames:
        try:
            found = await events.after(self._store.pool, name, after, _BATCH)
        except Exception:
            del lull.reads[after]
            raise
        return [(event.number, _EVENT.dump_json(event).decode()) for event in found]

    def _wake(self, name: str) -> None:
        """The events are read first, so that each follower is woken once, with its frames ready."""
        if (stream := self._streams.get(name)) is None:
            return
        ended, stream.lull = stream.lull, _Lull()
        if ended.tip is None:
            ended.over.set()
        else:
            self._shared_read(name, ended.tip, stream.lull).add_done_callback(lambda _: ended.over.set())

    def _wake_all(self) -> None:
        """Notifications sent while nobody was listening are gone, but their rows are not."""
        for name in self._streams:
            self._wake(name)
