"""Find the primary among a URL's hosts. Fairhall elects none: it only follows."""

import asyncio
from dataclasses import dataclass

import asyncpg

from fairhall._internal.store.connection import connecting, log_position, urls
from fairhall._internal.store.connection.connecting import Connection
from fairhall._internal.store.connection.faults import DatabaseFault, Fault, Unusable
from fairhall._internal.store.connection.urls import Host

READ_ONLY_SQL = "(pg_is_in_recovery() OR current_setting('transaction_read_only')::boolean)"

_ROLE = f"SELECT {READ_ONLY_SQL}, {log_position.TIMELINE_SQL}"
_GRACE_SECONDS = 0.5


@dataclass(frozen=True)
class _Answer:
    host: Host
    connection: Connection
    read_only: bool
    timeline: str


class Hosts:
    """Unless it is `writing`, a standby will do when there is no primary, or when the URL prefers one."""

    def __init__(self, url: str, *, writing: bool) -> None:
        try:
            self.target = urls.parse(url)
        except ValueError:
            raise Unusable(
                "bad-database-url", "Cannot connect to the database: the URL is malformed."
            ) from None
        urls.check_files(self.target)
        self.chosen: Host | None = None
        self._writing = writing
        self._wants_standby = self.target.prefers_standby and not writing

    async def dial(self) -> Connection:
        if (host := self.chosen) is None:
            return await self.search()
        connection = await connecting.open_session(self.target, host)
        if host != self.chosen:  # The primary has moved meanwhile.
            connection.terminate()
            raise DatabaseFault(Fault.AWAY)
        return connection

    async def search(self) -> Connection:
        """Choose a host afresh. All are asked at once, so a silent one holds up no other."""
        asked = {asyncio.create_task(self._ask(host)): host for host in self.target.hosts}
        best = None
        try:
            waiting = set(asked)
            while waiting and not any(one.read_only == self._wants_standby for one in _answers(asked)):
                _, waiting = await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
            if waiting:  # A deposed primary that does not know it yet may have answered before its successor.
                await asyncio.wait(waiting, timeout=_GRACE_SECONDS)
            usable = [one for one in _answers(asked) if not (one.read_only and self._writing)]
            if not usable:
                raise self._failure(asked)
            best = max(usable, key=self._rank)
        finally:
            for task in asked:
                task.cancel()
            for answer in _answers(asked):
                if answer is not best:
                    answer.connection.terminate()
        self.chosen = best.host
        return best.connection

    def _rank(self, answer: _Answer) -> tuple[bool, str, bool]:
        return answer.read_only == self._wants_standby, answer.timeline, answer.host == self.chosen

    def _failure(self, asked: dict[asyncio.Task[_Answer], Host]) -> BaseException:
        errors = {host: error for task, host in asked.items() if (error := task.exception())}
        if self.chosen and isinstance(error := errors.get(self.chosen), asyncpg.TooManyConnectionsError):
            return error
        for error in errors.values():
            if isinstance(error, Unusable):
                return error
        if len(asked) == 1 and errors:
            return errors.popitem()[1]
        causes = "; ".join(
            f"{host.name}: {str(errors.get(host, 'it is read-only')) or 'it did not answer'}"
            for host in asked.values()
        )
        return DatabaseFault(Fault.AWAY if len(errors) == len(asked) else Fault.READ_ONLY, causes)

    async def _ask(self, host: Host) -> _Answer:
        # A frozen server can fall silent after the login as well as during it.
        async with asyncio.timeout(self.target.connect_seconds):
            connection = await connecting.open_session(self.target, host)
            try:
                [(read_only, timeline)] = await connection.fetch(_ROLE)
            except BaseException as error:
                connection.terminate()
                if getattr(error, "sqlstate", None) in log_position.REFUSALS:
                    raise Unusable("no-log-position", log_position.advice(error)) from None
                raise
        return _Answer(host, connection, read_only, timeline)


def _answers(asked: dict[asyncio.Task[_Answer], Host]) -> list[_Answer]:
    return [task.result() for task in asked if task.done() and not task.cancelled() and not task.exception()]
