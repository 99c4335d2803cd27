"""Change the signing and encryption keys while play goes on. The new key is used only once every node holds it."""

import asyncio
import time
from dataclasses import dataclass
from typing import NamedTuple

from fairhall._internal.proof.keyring import KeyChange
from fairhall._internal.proof.record import key_id
from fairhall._internal.refusals import Refusal
from fairhall._internal.store import alerts, locks, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock, Task
from fairhall._internal.store.pipeline import Command, Loader, Plan, run
from fairhall._internal.store.secrets import key_changes, keys
from fairhall._internal.store.sql import Query, Write

PATIENCE_SECONDS = 15
"""Longer than a node that has stopped counts as running."""


class _Standing(NamedTuple):
    changes: int
    lacking: int


_STANDING = Query[_Standing, str](
    """SELECT (SELECT count(*) FROM key_changes) AS changes, count(*) AS lacking FROM node_heartbeats
       WHERE at > steady_clock() - interval '10 seconds' AND key_fingerprint IS DISTINCT FROM $1"""
)
_INSERT = Write[int, bytes]("INSERT INTO key_changes (number, statement) VALUES ($1, $2)")


async def rotate(store: Store) -> str:
    """Returns the new key's id. A key that an earlier try added to the file is used, and no other is made."""
    path = store.settings.key_path
    await run(store, _AddSecret())
    key_changes.reread(store.keys, path)
    newest, deadline = store.keys.held[-1].fingerprint, time.monotonic() + PATIENCE_SECONDS
    while (await store.pool.one(_STANDING(newest))).lacking and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(0.25)
    await run(store, _Switch(len(store.keys.ring.changes)))
    return key_id((await key_changes.follow(store.pool, store.keys, path)).present)


class _AddSecret(Command[int, None]):
    """It is a command for the sake of its lock. Two at once would each write a file, and one key would be lost."""

    def locks(self) -> list[Lock]:
        return [locks.task(Task.KEYS)]

    async def load(self, tx: Loader) -> int:
        return len((await key_changes.follow(tx, tx.keys, tx.settings.key_path)).changes)

    def decide(self, changes: int, plan: Plan) -> None:
        if len(keys.load(plan.settings.key_path).held) == changes + 1:
            keys.add_secret(plan.settings.key_path)


@dataclass(frozen=True)
class _Switch(Command[_Standing, None]):
    """A database that was restored from before some rotations goes through them all, to the file's newest key."""

    changes_before: int

    def locks(self) -> list[Lock]:
        return [locks.task(Task.KEYS)]

    async def load(self, tx: Loader) -> _Standing:
        return await tx.one(_STANDING(tx.keys.held[-1].fingerprint))

    def decide(self, found: _Standing, plan: Plan) -> None:
        if found.changes != self.changes_before:
            return
        if found.lacking:
            raise Refusal(
                "key-not-everywhere",
                f"The new key is in {plan.settings.key_path}, and is not yet in use. Running nodes that lack it: "
                f"{found.lacking}. Copy the file to every node, restart those that read it as a systemd credential, "
                "and run this again.",
            )
        held = plan.keys.held
        for number in range(found.changes + 1, len(held)):
            change = KeyChange.make(held[number - 1].signer, held[number].signer, int(plan.now.timestamp()))
            plan.write(_INSERT(number, change.statement))
        old, new = key_id(held[found.changes].public_key), key_id(held[-1].public_key)
        trail.record(plan, "keys-rotated", "command-line", None, old=old, new=new)
        alerts.raise_alert(
            plan, "keys-rotated", new, f"The keys were rotated. Records are now signed with {new}."
        )
