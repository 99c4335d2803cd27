"""The databases of one worker's tests.

Most of a short test's time would go on copying a database, and on new connections that have yet to read the
catalog and plan each statement. So when a test ends, its rows are put back as the template has them, and the next
test gets the database with its connections. A database whose schema, grants or settings were changed is dropped.
"""

import asyncio
import itertools
from collections import defaultdict
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import asyncpg

from fairhall._internal.store.connection import connecting
from fairhall._internal.store.install.cluster import OWNER_ROLE, SERVER_ROLE
from tests.support.world import Database

_USUAL_SESSION = dict(connecting.SESSION)
# Deleted rows stay in a table's file, since nothing vacuums it, and each scan passes over them.
_MOST_PAGES = 150

# Any change to a catalog's row gives it a new xmin, except that VACUUM and ANALYZE write relpages in place.
_CATALOGS = "class attribute attrdef constraint index trigger rewrite policy namespace type default_acl"
_SHAPE = f"""SELECT ARRAY[
    {", ".join(f"(SELECT sum(xmin::text::bigint) FROM pg_{name})" for name in _CATALOGS.split())},
    (SELECT sum(xmin::text::bigint) FROM pg_proc WHERE oid <> 'clock'::regproc),
    (SELECT sum(relpages) FROM pg_class),
    (SELECT sum(xmin::text::bigint) FROM pg_database WHERE datname = current_catalog),
    (SELECT sum(xmin::text::bigint) FROM pg_db_role_setting)]"""
_TABLES = """
    SELECT attrelid::regclass::text, string_agg(quote_ident(attname), ', ' ORDER BY attnum)
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
    WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace
        AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
    GROUP BY 1"""
_SEQUENCES = """
    SELECT format('PERFORM setval(%L, %s, %L)', sequencename, coalesce(last_value, start_value), last_value IS NOT NULL)
    FROM pg_sequences"""
_LARGEST = """SELECT max(pg_relation_size(oid)) / 8192 FROM pg_class
              WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace"""
_END_OTHERS = """SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
                 WHERE datname = current_catalog AND pid <> pg_backend_pid() AND pid <> ALL($1)"""


@dataclass
class Loan:
    name: str
    database: Database
    owner: asyncpg.Connection
    shape: list
    connections: list = field(default_factory=list)
    """The idle ones that the last test's store left."""

    @asynccontextmanager
    async def lent_to(self, pool):
        """The pool gets the last test's connections, and leaves its own to the next test."""
        # A connection keeps the settings that it was opened with, and those of a pool that has limits.
        if connecting.SESSION == _USUAL_SESSION:
            pool._idle += self.connections
        else:
            for connection in self.connections:
                connection.terminate()
        self.connections = []
        yield
        if connecting.SESSION == _USUAL_SESSION and pool.limits is None:
            self.connections = [one for one in pool._idle if not one.is_closed()][-4:]
            pool._idle[:] = [one for one in pool._idle if one not in self.connections]


class Databases:
    def __init__(self, cluster):
        self.cluster = cluster
        self._numbers = itertools.count()
        self._spare = defaultdict(list)
        self._real = 0

    def named(self, name):
        url = self.cluster.url
        return Database(url(SERVER_ROLE, name), url(OWNER_ROLE, name), self.cluster.folder / "keys.json")

    async def execute(self, *statements, database="postgres"):
        connection = await asyncpg.connect(self.cluster.url(OWNER_ROLE, database))
        try:
            for statement in statements:
                await connection.execute(statement)
        finally:
            await connection.close()

    @asynccontextmanager
    async def fresh(self, template):
        """A copy that no other test has had, or will."""
        name = await self._copy(template)
        async with self._flushing_for(template):
            yield self.named(name)
        await self._drop(name)

    @asynccontextmanager
    async def borrowed(self, template):
        loan = self._spare[template].pop() if self._spare[template] else await self._new_loan(template)
        if loan.owner.is_closed():
            loan = await self._new_loan(template)
        try:
            async with self._flushing_for(template):
                yield loan
        finally:
            if await _put_back(loan):
                self._spare[template].append(loan)
            else:
                _disconnect(loan)
                await self._drop(loan.name)

    def close(self):
        for loan in itertools.chain(*self._spare.values()):
            _disconnect(loan)

    async def flush(self, state):
        connection = await asyncpg.connect(self.cluster.url(OWNER_ROLE, "postgres"))
        try:
            for name in ("fsync", "full_page_writes"):
                await connection.execute(f"ALTER SYSTEM SET {name} = {state}")
            await connection.execute("SELECT pg_reload_conf()")
            while await connection.fetchval("SHOW fsync") != state:
                await asyncio.sleep(0.001)
        finally:
            await connection.close()

    @asynccontextmanager
    async def _flushing_for(self, template):
        """A real installation is not served without fsync, so it is on while a test has a database that may be one."""
        if template in ("demo", "quiet"):
            yield
            return
        self._real += 1
        try:
            if self._real == 1:
                await self.flush("on")
            yield
        finally:
            self._real -= 1
            if not self._real:
                await self.flush("off")

    async def _copy(self, template):
        name = f"test_{next(self._numbers)}"
        await self.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy")
        return name

    async def _drop(self, name):
        await self.execute(f"DROP DATABASE {name} WITH (FORCE)")

    async def _new_loan(self, template):
        name = await self._copy(template)
        owner = await asyncpg.connect(self.named(name).owner_url)
        await owner.execute(await _restorer(owner))
        return Loan(name, self.named(name), owner, await owner.fetchval(_SHAPE))


async def _restorer(owner):
    """SQL that defines a function, for this connection alone, which puts back what the database holds now."""
    steps = [sequence for (sequence,) in await owner.fetch(_SEQUENCES)]
    for table, columns in await owner.fetch(_TABLES):
        steps.append(f"DELETE FROM {table}")
        if rows := await owner.fetchval(f"SELECT quote_literal(array_agg(each_row)) FROM {table} each_row"):
            steps.append(
                f"""INSERT INTO {table} ({columns}) OVERRIDING SYSTEM VALUE
                    SELECT {columns} FROM unnest({rows}::{table}[])"""
            )
    clock = await owner.fetchval("SELECT pg_get_functiondef('clock'::regproc)")
    return f"""
        CREATE FUNCTION pg_temp.restore() RETURNS void LANGUAGE plpgsql SET session_replication_role = replica
        AS $restore$ BEGIN
            IF to_regclass('stopped_clock') IS NOT NULL OR pg_get_functiondef('clock'::regproc) <> $c${clock}$c$ THEN
                EXECUTE $c${clock}$c$;
                DROP TABLE IF EXISTS stopped_clock;
            END IF;
            {"; ".join(steps)};
        END $restore$"""


async def _put_back(loan):
    """Whether the database is now as its template is."""
    with suppress(asyncpg.PostgresError, asyncpg.InterfaceError, OSError):
        await loan.owner.reset()
        kept = [connection.get_server_pid() for connection in loan.connections]
        while await loan.owner.fetchval(_END_OTHERS, kept):
            await asyncio.sleep(0.002)
        if await loan.owner.fetchval(_LARGEST) > _MOST_PAGES:
            return False
        await loan.owner.execute("SELECT pg_temp.restore()")
        for connection in loan.connections:
            await connection.execute("SELECT pg_advisory_unlock_all()")
        return await loan.owner.fetchval(_SHAPE) == loan.shape
    return False


def _disconnect(loan):
    for connection in (loan.owner, *loan.connections):
        connection.terminate()
