"""Ask the witness to sign a seal, and the relays for the beacon round that it names. Neither is taken at its word."""

import asyncio
import logging
import re
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain, repeat

from pydantic import BaseModel

from fairhall._internal import fetching
from fairhall._internal.fetching import Declined, NoAnswer
from fairhall._internal.proof.record import Hex
from fairhall._internal.proof.witnessing import SealRequest, Statement
from fairhall._internal.refusals import Refusal
from fairhall._internal.rounds.witness_settings import WitnessSettings

PATIENCE_SECONDS = 3.0
"""After this, the screens are told what is late."""
_ANSWER_SECONDS = 20
_FAR_OFF_SECONDS = 90
_MOST_BYTES = 4096
"""An honest answer is about 300."""
_MOST_CONNECTIONS = 8
_QUIET_SECONDS = 60
_REMEMBERED = 20
_NOT_YET = (404, 425)
"""An honest relay says so in the moment after a round is due."""

_log = logging.getLogger("fairhall")


class Trouble(StrEnum):
    WITNESS_AWAY = "The draw is waiting, because the independent witness is not answering."
    WITNESS_REFUSED = "The draw is waiting, because the independent witness has refused its seal."
    WITNESS_FALSE = "The draw is waiting, because the witness's answer is not genuine."
    FAR_OFF = "The draw is waiting, because the witness named a round of the beacon that is still far off."
    BEACON_AWAY = "The draw is waiting, because the public beacon is not answering."
    BEACON_FALSE = "The draw is waiting, because what was given as the public beacon is not genuine."


Report = Callable[[Trouble], None]


class _Published(BaseModel):
    signature: Hex


class _Party:
    """The witness or one relay. Each has connections of its own, so one that hangs holds up no other."""

    def __init__(self, role: str, url: str) -> None:
        self.url, self._role = url, role
        self._turns = asyncio.Semaphore(_MOST_CONNECTIONS)
        self._logged_at: dict[str, float] = {}

    async def ask(self, url: str, body: object = None) -> bytes:
        async with self._turns, fetching.client() as http:
            return await fetching.read(http, url, seconds=_ANSWER_SECONDS, most_bytes=_MOST_BYTES, body=body)

    def log(self, failure: object) -> None:
        cause, now = str(failure), time.monotonic()
        if cause not in self._logged_at or now - self._logged_at[cause] > _QUIET_SECONDS:
            self._logged_at[cause] = now
            _log.warning("The %s at %s failed: %s.", self._role, self.url, cause)


@dataclass
class _Search:
    """For one round of the beacon, however many rounds of play are waiting for it."""

    asking: list[asyncio.Task[bytes]]
    waiters: int = 0
    trouble: Trouble = Trouble.BEACON_AWAY


class Client:
    def __init__(self, settings: WitnessSettings) -> None:
        self.settings = settings
        self._witness = _Party("witness", settings.url)
        self._relays = [_Party("relay", url) for url in settings.relay_urls]
        self._searches: dict[int, _Search] = {}
        self._newest: dict[int, bytes] = {}
        """The last few signatures, for a round whose statement comes after the others'."""

    async def statement(self, request: Callable[[], SealRequest], report: Report) -> Statement:
        """It asks until it has one. The request is made afresh each time, in case the keys are rotated meanwhile."""
        witness, trouble, pauses = self._witness, Trouble.WITNESS_AWAY, _pauses()
        async with _reporting_when_late(lambda: trouble, report):
            while True:
                try:
                    asked = request()
                    given = Statement.model_validate_json(
                        await witness.ask(f"{witness.url}/seals", asked.model_dump())
                    )
                    given.check(asked.seal, self.settings.key, self.settings.beacon)
                    return given
                except (NoAnswer, Declined) as failure:
                    is_refusal = isinstance(failure, Declined) and not failure.is_passing
                    trouble = Trouble.WITNESS_REFUSED if is_refusal else Trouble.WITNESS_AWAY
                    witness.log(failure)
                except (ValueError, Refusal):
                    trouble = Trouble.WITNESS_FALSE
                    witness.log("an answer that is not genuine")
                await asyncio.sleep(next(pauses))

    async def signature(self, number: int, report: Report) -> bytes:
        while (wait := self.settings.beacon.due_at(number) - time.time()) > 0:
            if wait > _FAR_OFF_SECONDS:
                report(Trouble.FAR_OFF)
            await asyncio.sleep(min(wait, 1))
        if number in self._newest:
            return self._newest[number]
        if (search := self._searches.get(number)) is None:
            asking = [asyncio.create_task(self._ask(relay, number)) for relay in self._relays]
            search = self._searches[number] = _Search(asking)
        search.waiters += 1
        try:
            async with _reporting_when_late(lambda: search.trouble, report):
                done, _ = await asyncio.wait(search.asking, return_when=asyncio.FIRST_COMPLETED)
            found = done.pop().result()
            self._newest = dict([*self._newest.items(), (number, found)][-_REMEMBERED:])
            return found
        finally:
            search.waiters -= 1
            if not search.waiters:
                del self._searches[number]
                for task in search.asking:
                    task.cancel()

    async def _ask(self, relay: _Party, number: int) -> bytes:
        beacon, search, pauses = self.settings.beacon, self._searches[number], _pauses()
        url = round_url(relay.url, beacon.chain_hash, number)
        while True:
            is_late = time.time() > beacon.due_at(number) + PATIENCE_SECONDS
            try:
                # A relay that has missed a round gives an empty answer to those who were waiting for the next.
                if not (answer := await relay.ask(url)):
                    relay.log("an empty answer")
                elif beacon.has_signed(number, given := _signature_in(answer)):
                    return given
                else:
                    search.trouble = Trouble.BEACON_FALSE
                    relay.log("an answer that is not genuine")
            except (NoAnswer, Declined) as failure:
                if is_late or not (isinstance(failure, Declined) and failure.status in _NOT_YET):
                    relay.log(failure)
            await asyncio.sleep(next(pauses))


def round_url(relay: str, chain_hash: str, number: int) -> str:
    """A relay's address may be in either version of drand's API."""
    if found := re.fullmatch(r"(.+://.+/v2)(?:/chains|/beacons(?:/[^/]+)?)?", relay):
        return f"{found[1]}/chains/{chain_hash}/rounds/{number}"
    return f"{relay}/{chain_hash}/public/{number}"


def _signature_in(answer: bytes) -> bytes:
    try:
        return bytes.fromhex(_Published.model_validate_json(answer).signature)
    except ValueError:
        return b""


def _pauses() -> Iterator[float]:
    """Short at first, because a relay has a round a moment after it is due."""
    return chain([0.2] * 10, [1] * 10, repeat(3))


@asynccontextmanager
async def _reporting_when_late(trouble: Callable[[], Trouble], report: Report) -> AsyncIterator[None]:
    async def keep_reporting() -> None:
        while True:
            await asyncio.sleep(PATIENCE_SECONDS)
            report(trouble())

    reporting = asyncio.create_task(keep_reporting())
    try:
        yield
    finally:
        reporting.cancel()
