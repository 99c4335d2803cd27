"""A database passes from test to test, so nothing that one test does may reach the next."""

import asyncpg
import pytest

from tests.support.world import World, stop_clock


async def contents(loan):
    rows = await World(loan.database, None, None, loan.owner).dump()
    sequences = await loan.owner.fetch("SELECT sequencename, last_value FROM pg_sequences ORDER BY 1")
    clock = await loan.owner.fetchval("SELECT pg_get_functiondef('clock'::regproc)")
    return sorted(rows.splitlines()), sequences, clock


async def test_rows_sequences_and_the_clock_are_put_back_and_other_sessions_are_ended(databases):
    async with databases.fresh("quiet") as database:
        owner = await asyncpg.connect(database.owner_url)
        template = await World(database, None, None, owner).dump()
        await owner.close()
    async with databases.borrowed("quiet") as loan:
        before = await contents(loan)
        assert before[0] == sorted(template.splitlines())
        await stop_clock(loan.owner, "2031-01-01")
        await loan.owner.execute("UPDATE venues SET name = name || '!'; DELETE FROM due_work")
        await loan.owner.execute("SELECT nextval(sequencename::regclass) FROM pg_sequences")
        stray = await asyncpg.connect(loan.database.owner_url)
        await stray.execute("BEGIN; LOCK venues")
    async with databases.borrowed("quiet") as later:
        assert await contents(later) == before
    assert stray.is_closed()


@pytest.mark.parametrize(
    "change",
    [
        "ALTER TABLE ledger_entries DISABLE TRIGGER ALL",
        "GRANT DELETE ON ledger_entries TO fairhall_server",
        "CREATE FUNCTION extra() RETURNS int RETURN 1",
        "ALTER DATABASE {name} SET work_mem = '5MB'",
    ],
)
async def test_a_database_whose_schema_grants_or_settings_changed_is_not_lent_again(databases, change):
    async with databases.borrowed("quiet") as loan:
        await loan.owner.execute(change.format(name=loan.name))
    async with databases.borrowed("quiet") as later:
        assert later.name != loan.name
