"""Is the private cluster's data folder a copy? A copy keeps PostgreSQL's identity, so nothing in the database can say.

A node leaves an empty file in the folder, and notes in the database the time of that file's last change. Renaming the
folder keeps that time, and no copy can set it. The file is replaced every minute, so a folder that is put back over a
later one lacks it, or has it afresh.
"""

import asyncio
import os
import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fairhall._internal.files import sync_folder
from fairhall._internal.store import alerts, locks
from fairhall._internal.store.continuity import system_hold
from fairhall._internal.store.continuity.system_hold import Hold
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock, Task
from fairhall._internal.store.pipeline import Command, Loader, Plan, run
from fairhall._internal.store.sql import Query, Write

_PREFIX = "stamp-"
_REASON = "Its data folder is a copy, or was put back from one."


class _Stamp(NamedTuple):
    stamp_name: str | None
    stamp_changed_at: int | None


_STORED = Query[_Stamp]("SELECT stamp_name, stamp_changed_at FROM database_identity")
_STORE = Write[str | None, int | None](
    "UPDATE database_identity SET (stamp_name, stamp_changed_at) = ($1, $2)"
)


async def renew(store: Store, *, is_start: bool) -> None:
    """At a node's start it also holds the system, if the stamp is not the one that the database knows."""
    if store.settings.database_url is None and (old := await run(store, _Renew(is_start))):
        with suppress(OSError):
            await asyncio.to_thread((store.settings.folder / old).unlink)


class _Found(NamedTuple):
    stored: _Stamp
    is_copy: bool
    new: _Stamp | None
    earlier_hold: Hold | None


@dataclass(frozen=True)
class _Renew(Command[_Found, str | None]):
    """It answers with the file to delete. That waits for the commit, so a crash leaves one of the two stamps good."""

    is_start: bool

    def locks(self) -> list[Lock]:
        return [locks.task(Task.FOLDER_STAMP)]

    async def load(self, tx: Loader) -> _Found:
        stored, folder = await tx.one(_STORED()), tx.settings.folder
        is_copy = (
            stored.stamp_name is not None
            and await asyncio.to_thread(_read, folder, stored.stamp_name) != stored
        )
        return _Found(
            stored, is_copy, await asyncio.to_thread(_make, folder, stored), await system_hold.current(tx)
        )

    def decide(self, found: _Found, plan: Plan) -> str | None:
        if found.is_copy and self.is_start:
            system_hold.impose(plan, found.earlier_hold, _REASON, may_be_clean=True)
            if not found.earlier_hold:
                alerts.raise_alert(plan, "system-held", "", f"The system held itself. {_REASON}")
        if found.new is None:
            return None
        plan.write(_STORE(*found.new))
        return found.stored.stamp_name


def _read(folder: Path, name: str) -> _Stamp | None:
    with suppress(FileNotFoundError):
        return _Stamp(name, (folder / name).stat().st_ctime_ns // 1000)
    return None


def _make(folder: Path, stored: _Stamp) -> _Stamp | None:
    """None if the disk is full. The old stamp then stays."""
    with suppress(OSError):
        for stray in folder.glob(f"{_PREFIX}*"):
            if stray.name != stored.stamp_name:
                stray.unlink(missing_ok=True)
        name = _PREFIX + secrets.token_hex(8)
        with (folder / name).open("xb") as file:
            os.fsync(file.fileno())
        sync_folder(folder)
        return _read(folder, name)
    return None
