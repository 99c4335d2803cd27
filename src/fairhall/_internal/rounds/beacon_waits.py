"""Bring each sealed round its entropy. The waiting is done outside any transaction, so it holds no lock.

Every node works on every round, with no leader: the witness and the beacon give all of them the same answer, and the
first to have it stores it.
"""

import asyncio
import logging
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from fairhall._internal.proof.beacon import randomness
from fairhall._internal.proof.record import BeaconRound, Json, WitnessSignature
from fairhall._internal.proof.witnessing import Sealed, SealRequest
from fairhall._internal.rounds import scheduler, steps, witness_settings
from fairhall._internal.rounds.beacon_client import Client, Trouble
from fairhall._internal.rounds.catalogue import GAMES
from fairhall._internal.store import pipeline
from fairhall._internal.store.alerts import raise_alert
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan
from fairhall._internal.store.sql import Query, Write

_LOOK_SECONDS, _LOOK_SECONDS_WITH_NO_WITNESS = 0.2, 2
_MOST_AT_ONCE = 300
_ALERT_AFTER = timedelta(minutes=1)
_QUIET = timedelta(hours=1)

_log = logging.getLogger("fairhall")


class _Wait(NamedTuple):
    round_id: int
    game: str
    job: str
    subject: int
    sealed_at: datetime
    seal: Json
    is_long: bool
    trouble: str | None

    @property
    def job_name(self) -> tuple[str, str, int]:
        """Of the job that plays the round, which may be a hall's and not the game's own."""
        return GAMES[self.game].owner_of(self.job), self.job, self.subject


_WAITS = Query[_Wait, timedelta](
    f"""SELECT round_id, game, job, subject, sealed_at, jsonb_build_object(
            'round', round_id, 'stream', stream, 'epoch', epoch, 'number', number, 'count', wager_count,
            'commitment', encode(commitment, 'hex'), 'root', encode(root, 'hex'),
            'settings_sha256', encode(settings_sha256, 'hex')
        ) AS seal, sealed_at < steady_clock() - $1::interval AS is_long, trouble
        FROM beacon_waits JOIN rounds ON id = round_id WHERE NOT EXISTS (SELECT FROM hold)
        ORDER BY round_id LIMIT {_MOST_AT_ONCE}"""
)
_IS_WAITING = Query[bool, int]("SELECT true FROM beacon_waits WHERE round_id = $1")
_GIVE_ENTROPY = Write[int, bytes, Json]("UPDATE rounds SET entropy = $2, evidence = $3 WHERE id = $1")
_NOTE_TROUBLE = Write[int, str]("UPDATE beacon_waits SET trouble = $2 WHERE round_id = $1")


class Waiter:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._client: Client | None = None
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._troubles: dict[int, Trouble] = {}
        """What this node has met since it last looked."""

    async def run(self) -> None:
        try:
            while True:
                with scheduler.riding_out(self._store):
                    await self._look()
                is_on = self._tasks or (self._client and self._client.settings.is_on)
                await asyncio.sleep(_LOOK_SECONDS if is_on else _LOOK_SECONDS_WITH_NO_WITNESS)
        finally:
            for task in self._tasks.values():
                task.cancel()
            await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def _look(self) -> None:
        if (witness := await witness_settings.newest(self._store.pool)) is None:
            return
        client = self._client if self._client and self._client.settings == witness else Client(witness)
        waits = {wait.round_id: wait for wait in await self._store.pool.all(_WAITS(_ALERT_AFTER))}
        for round_id, task in list(self._tasks.items()):
            if task.done() or round_id not in waits or client is not self._client:
                self._tasks.pop(round_id).cancel()
        self._client, troubles, self._troubles = client, self._troubles, {}
        for round_id, wait in waits.items():
            if round_id not in self._tasks:
                self._tasks[round_id] = asyncio.create_task(self._finish(client, wait))
        met = [(waits[round_id], trouble) for round_id, trouble in troubles.items() if round_id in waits]
        if any(wait.is_long or trouble != wait.trouble for wait, trouble in met):
            await pipeline.write(self._store, lambda plan: _note_troubles(plan, met))

    async def _finish(self, client: Client, wait: _Wait) -> None:
        def report(trouble: Trouble) -> None:
            self._troubles[wait.round_id] = trouble

        try:
            seal, witness = Sealed(**wait.seal), client.settings
            said = await client.statement(
                lambda: SealRequest.make(seal, witness.beacon, self._store.keys.signer), report
            )
            signature = await client.signature(said.beacon_round, report)
            signed = WitnessSignature(**said.model_dump(exclude={"beacon_round"}), epoch=seal.epoch)
            drawn = BeaconRound(
                chain_hash=witness.beacon.chain_hash, round=said.beacon_round, signature=signature.hex()
            )
            await pipeline.run(
                self._store, _GiveEntropy(wait, signed, drawn, witness.beacon.due_at(drawn.round))
            )
            scheduler.look_now()
        except Exception as error:
            _log.warning("Round %s could not be given its entropy: %s", wait.round_id, type(error).__name__)
            await asyncio.sleep(1)


def _note_troubles(plan: Plan, met: list[tuple[_Wait, Trouble]]) -> None:
    for wait, trouble in met:
        if trouble != wait.trouble:
            plan.write(_NOTE_TROUBLE(wait.round_id, trouble))
            scheduler.hasten_if_free(plan, *wait.job_name)  # It tells the screens.
    for trouble in sorted({trouble for wait, trouble in met if wait.is_long}):
        raise_alert(plan, "draw-waiting", trouble.name, f"{trouble} It has waited for over a minute.", _QUIET)


@dataclass(frozen=True)
class _GiveEntropy(Command[bool, None]):
    wait: _Wait
    witness: WitnessSignature
    beacon: BeaconRound
    due_at_seconds: int

    def locks(self) -> list[Lock]:
        return [scheduler.lock(*self.wait.job_name)]

    async def load(self, tx: Loader) -> bool:
        """Another node may have been first, or the round may have been voided."""
        return bool(await tx.first(_IS_WAITING(self.wait.round_id)))

    def decide(self, is_waiting: bool, plan: Plan) -> None:
        if not is_waiting:
            return
        wait, evidence = self.wait, {"witness": self.witness.model_dump(), "beacon": self.beacon.model_dump()}
        plan.write(_GIVE_ENTROPY(wait.round_id, randomness(bytes.fromhex(self.beacon.signature)), evidence))
        plan.write(steps.END_WAIT(wait.round_id))
        scheduler.hasten(plan, *wait.job_name)
        # The witness gives one answer, ever, so to refuse this one would leave the round waiting for good.
        if self.due_at_seconds < wait.sealed_at.timestamp():
            sentence = (
                f"By this system's clock, round {wait.round_id} was drawn from a beacon round that was due "
                "before its seal. This clock or the witness's is wrong."
            )
            raise_alert(plan, "witness-clock", self.witness.key_id, sentence, _QUIET)
