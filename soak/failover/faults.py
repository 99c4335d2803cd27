"""The ways to lose a data node. Each is in force inside its `async with`, and is undone on leaving."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from soak.failover.cluster import Stuck
from soak.failover.machine import Machine

Fault = Callable[[Machine], AbstractAsyncContextManager[None]]


@asynccontextmanager
async def _kill(primary: Machine) -> AsyncIterator[None]:
    primary.kill()
    try:
        yield
    finally:
        primary.boot()


@asynccontextmanager
async def _freeze(machine: Machine) -> AsyncIterator[None]:
    """A primary wakes believing that it still is one."""
    machine.freeze()
    try:
        yield
    finally:
        machine.thaw()


@asynccontextmanager
async def _cut_from_peers(primary: Machine) -> AsyncIterator[None]:
    """Fairhall's nodes still reach it, so it goes on taking writes that no standby will have in time."""
    primary.leave_peers()
    try:
        yield
    finally:
        primary.rejoin_peers()


@asynccontextmanager
async def _cut_from_all(primary: Machine) -> AsyncIterator[None]:
    primary.to_fairhall.cut()
    try:
        async with _cut_from_peers(primary):
            yield
    finally:
        primary.to_fairhall.mend()


@asynccontextmanager
async def _switch_over(primary: Machine) -> AsyncIterator[None]:
    ended = await primary.patronictl("switchover", "--force")
    if ended.returncode or "Switchover failed" in ended.stdout:
        raise Stuck(f"patronictl switchover failed: {(ended.stderr or ended.stdout).strip()[-300:]}")
    yield


STANDBY_FROZEN = "standby-frozen"
"""The one fault that strikes the synchronous standby, and so is no failover."""

LOSING_COMMITS = "cut-from-peers"
"""Without synchronous replication, this is certain to lose commits that were acknowledged."""

FAULTS: dict[str, Fault] = {
    "kill": _kill,
    "freeze": _freeze,
    "cut-from-all": _cut_from_all,
    LOSING_COMMITS: _cut_from_peers,
    "switchover": _switch_over,
    STANDBY_FROZEN: _freeze,
}
