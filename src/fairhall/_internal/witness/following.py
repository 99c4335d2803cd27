"""Read each stream's records from the server that is watched, and report those that it does not give."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import NamedTemporaryFile

import httpx
from pydantic import BaseModel

from fairhall._internal import fetching
from fairhall._internal.fetching import Declined, NoAnswer
from fairhall._internal.proof import encoding
from fairhall._internal.proof.record import seconds
from fairhall._internal.proof.witnessing import Number, StreamName
from fairhall._internal.refusals import Refusal
from fairhall._internal.witness import PUBLISH_MINUTES, examining
from fairhall._internal.witness.journal import AT, Place
from fairhall._internal.witness.signing import Witness

_LOOK_SECONDS, _LOOKS_BETWEEN_RETRIES = 1, 30
_LIST_SECONDS, _RECORD_SECONDS = 20, 300
_AT_ONCE = 50
_LONGEST_NAME = 200
_UNANSWERED = (NoAnswer, Declined, ValueError)

_log = logging.getLogger("fairhall")


_NEWEST_OWN = """SELECT stream, epoch, number FROM records WHERE rowid IN (
    SELECT (SELECT rowid FROM records WHERE stream = s.stream ORDER BY epoch DESC, number DESC LIMIT 1)
    FROM (SELECT DISTINCT stream FROM totals) s
)"""
_REPORTED = "SELECT stream, epoch, number FROM faults WHERE code = 'never-published'"


class _Ended(BaseModel):
    round_id: Number
    stream: StreamName
    epoch: Number
    number: Number
    name: str | None = None

    @property
    def place(self) -> Place:
        return Place(self.stream, self.epoch, self.number)


class _Listing(BaseModel):
    items: list[_Ended]


class Follower:
    _http: httpx.AsyncClient
    """A new one for each look."""

    def __init__(
        self,
        witness: Witness,
        url: str,
        publish_minutes: float = PUBLISH_MINUTES,
        connect: Callable[[], httpx.AsyncClient] = fetching.client,
    ) -> None:
        self._witness, self._journal, self._connect = witness, witness.journal, connect
        self.url, self._publish_seconds = url, publish_minutes * 60
        self.read_at: float | None = None
        """When the server last gave its list of streams."""
        self._stuck_since: dict[Place, float] = {}

    async def run(self) -> None:
        for look in count():
            is_behind = False
            try:
                is_behind = await self.look(retrying=look % _LOOKS_BETWEEN_RETRIES == 0)
            except Exception:
                _log.exception("The witness could not read the records, and will try again.")
            await asyncio.sleep(0 if is_behind else _LOOK_SECONDS)

    async def look(self, *, retrying: bool = True) -> bool:
        """With `retrying`, it also asks for what has been reported missing. True if there is more to read at once."""
        async with self._connect() as self._http:
            return await self._look(retrying)

    async def _look(self, retrying: bool) -> bool:
        own = [Place(*row) for row in self._journal.run(_NEWEST_OWN)]
        latest, is_behind = {place.stream: place for place in own}, False
        with suppress(*_UNANSWERED):
            await self._learn_keys()
            for ended in await self._list("/streams"):
                latest[ended.stream] = max(ended.place, latest.get(ended.stream, ended.place))
                self._note_name(ended)
            self.read_at = self._witness.clock()
            for place in latest.values():
                with suppress(*_UNANSWERED):
                    is_behind |= await self._read_up_to(place)
            for *place, last in self._journal.run("SELECT * FROM gaps") if retrying else ():
                await self._fill_gap(Place(*place), last)
        await self._ask_for_overdue(latest, retrying)
        return is_behind

    def _note_name(self, ended: _Ended) -> None:
        name = ended.name and ended.name[:_LONGEST_NAME]
        if name and name != self._journal.value("SELECT name FROM names WHERE stream = ?", ended.stream):
            self._journal.run("REPLACE INTO names (stream, name) VALUES (?, ?)", ended.stream, name)

    async def _learn_keys(self) -> None:
        pem = await fetching.read(self._http, f"{self.url}/api/v1/public-key", seconds=_LIST_SECONDS)
        with suppress(Refusal):
            self._witness.operator = self._witness.operator.extended([encoding.read_key(pem)])

    async def _list(self, path: str) -> list[_Ended]:
        answer = await fetching.read(self._http, f"{self.url}/api/v1{path}", seconds=_LIST_SECONDS)
        return _Listing.model_validate_json(answer).items

    async def _after(self, place: Place) -> list[_Ended]:
        query = f"after_epoch={place.epoch}&after_number={place.number}"
        listed = await self._list(f"/streams/{place.stream}/rounds?{query}")
        wanted = (ended for ended in listed if ended.stream == place.stream and ended.place > place)
        return sorted(wanted, key=lambda ended: ended.place)[:_AT_ONCE]

    async def _fetch(self, round_id: int) -> None:
        """A refusal that is not a passing one is the server's answer: it has no such record to give."""
        with NamedTemporaryFile() as file:
            url = f"{self.url}/api/v1/rounds/{round_id}/record"
            try:
                await fetching.download(
                    self._http, url, file, seconds=_RECORD_SECONDS, most_bytes=encoding.MOST_BYTES
                )
            except Declined as declined:
                if declined.is_passing:
                    raise
                return
            file.flush()
            try:
                if replayed := await asyncio.to_thread(examining.replay, self._witness, Path(file.name)):
                    examining.note(self._journal, replayed)
            except Exception:
                # It then counts as no record. A server could otherwise stop all reports with one that is odd enough.
                _log.exception("The record of round %s could not be examined.", round_id)

    async def _read_up_to(self, latest: Place) -> bool:
        """True if it stopped short only because there was so much."""
        found = self._journal.run("SELECT * FROM cursors WHERE stream = ?", latest.stream)
        cursor = Place(*found[0]) if found else Place(latest.stream, 1, 0)
        if cursor >= latest:
            return False
        listed = await self._after(cursor)
        for ended in listed:
            if not self._journal.has_record(ended.place):
                await self._fetch_or_give_up(ended)
            cursor = self._move(cursor, ended.place)
        if (
            len(listed) < _AT_ONCE and cursor < latest
        ):  # It has ended, by the server's own word, and was not listed.
            self._move(cursor, latest)
        return len(listed) == _AT_ONCE and self._journal.has_record(cursor)

    async def _fetch_or_give_up(self, ended: _Ended) -> None:
        """A server could otherwise hide the rest of a stream behind one record that always fails."""
        now = self._witness.clock()
        try:
            await self._fetch(ended.round_id)
        except (NoAnswer, Declined):
            if now - self._stuck_since.setdefault(ended.place, now) <= self._publish_seconds:
                raise
        self._stuck_since.pop(ended.place, None)

    def _move(self, cursor: Place, to: Place) -> Place:
        # A new epoch may go back to an earlier number, and that leaves nothing out.
        first = min(cursor.number + 1, to.number)
        with self._journal.writing():
            start = to if first == to.number else cursor._replace(number=first)
            self._open_gap(start, to.number - self._journal.has_record(to))
            if to.epoch > cursor.epoch and first == to.number and self._journal.has_record(to):
                examining.check_links(self._journal, to, begins_epoch=True)
            self._journal.run("REPLACE INTO cursors (stream, epoch, number) VALUES (?, ?, ?)", *to)
        return to

    def _open_gap(self, first: Place, last: int) -> None:
        while first.number <= last and self._journal.has_record(first):
            first = first._replace(number=first.number + 1)
        if first.number <= last:
            missing = f"number {last}" if first.number == last else f"numbers {first.number} to {last}"
            self._journal.run(
                "INSERT OR IGNORE INTO gaps (stream, epoch, number, last) VALUES (?, ?, ?, ?)", *first, last
            )
            self._journal.report(
                "gap", first, f"The run of {first.stream} has a gap: there is no record of {missing}."
            )

    async def _fill_gap(self, first: Place, last: int) -> None:
        for ended in await self._after(first._replace(number=first.number - 1)):
            if ended.number <= last and not self._journal.has_record(ended.place):
                await self._fetch(ended.round_id)
        if self._journal.has_record(first):
            with self._journal.writing():
                self._journal.run(f"DELETE FROM gaps WHERE {AT}", *first)
                self._journal.withdraw("gap", first)
                self._open_gap(first, last)

    async def _ask_for_overdue(self, latest: dict[str, Place], retrying: bool) -> None:
        """Rounds end in order, so a seal is overdue as soon as a later round of its stream has ended."""
        reported = {Place(*row) for row in self._journal.run(_REPORTED)}
        is_answering = True
        for signed in self._journal.seals("NOT is_published ORDER BY signed_at"):
            place, waited = signed.place, self._witness.clock() - seconds(signed.statement.signed_at)
            is_passed, is_late = (
                place.stream in latest and place <= latest[place.stream],
                waited > self._publish_seconds,
            )
            if not (is_passed or is_late) or (place in reported and not retrying):
                continue
            try:
                if is_answering:
                    await self._fetch(signed.seal.round)
            except (NoAnswer, Declined):
                is_answering = False
            if (is_late or is_answering) and self._journal.seals(f"{AT} AND NOT is_published", *place):
                sentence = (
                    f"{place} was sealed at {signed.statement.signed_at[:19]}Z, and has not been published."
                )
                self._journal.report("never-published", place, sentence)
