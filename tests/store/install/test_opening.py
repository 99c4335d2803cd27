import asyncio
import shutil
from pathlib import Path

import asyncpg
import pytest

from fairhall._internal.refusals import Refusal
from fairhall._internal.settings import Settings
from fairhall._internal.store.install import opening, schema
from fairhall._internal.store.install.migrate import migrate
from fairhall._internal.store.secrets import keys
from tests.support.servers.server import refusal_line, run

pytestmark = pytest.mark.deployment


async def refusal_on_opening(world, **changes):
    with pytest.raises(Refusal) as refused:
        async with opening.open_store(world.store.settings.model_copy(update=changes), None, serving=True):
            pass
    return refused.value.code


async def test_demo_data_never_opens_as_real_nor_real_data_as_a_demo(new_world):
    assert await refusal_on_opening(await new_world(demo=True), demo=False) == "demo-data"
    assert await refusal_on_opening(await new_world(demo=False), demo=True) == "real-data"


async def test_another_key_file_is_refused_and_a_missing_one_is_not_made_anew(world, tmp_path):
    path = tmp_path / "keys.json"
    assert await refusal_on_opening(world, key_file=path) == "key-file"
    assert not path.exists()
    keys.create(path)
    assert await refusal_on_opening(world, key_file=path) == "wrong-key-file"


async def test_a_database_newer_than_the_code_is_refused_by_every_command(world):
    await world.owner.execute("UPDATE alembic_version SET version_num = '9999'")
    flags = world.database.flags
    for command in (
        ["serve", "--demo", "--port", 0, *flags],
        ["audit", *flags],
        ["migrate", "--database-url", world.database.owner_url],
    ):
        assert "newer than this Fairhall" in refusal_line(run(*command))


async def test_an_empty_database_is_served_only_once_its_owner_has_migrated_it(new_database):
    database = await new_database("template0")
    assert "Run: fairhall migrate" in refusal_line(run("serve", "--port", 0, *database.flags))
    assert "Connect as the database's owner" in refusal_line(run("migrate", "--database-url", database.url))
    assert run("migrate", "--database-url", database.owner_url).stdout.startswith("Migrated from nothing")
    assert run("migrate", "--database-url", database.owner_url).stdout.startswith("The schema is already")


async def test_a_migration_waits_for_the_one_that_holds_the_lock(new_database):
    database = await new_database("template0")
    holder = await asyncpg.connect(database.owner_url)
    await holder.execute("SELECT pg_advisory_lock(1, 0)")
    both = asyncio.gather(*(asyncio.to_thread(migrate, database.owner_url) for _ in range(2)))
    while await holder.fetchval("SELECT count(*) FROM pg_locks WHERE NOT granted") < 2 and not both.done():
        await asyncio.sleep(0.01)
    await holder.close()
    assert set(await both) == {None, schema.REVISIONS[-1]}


async def test_of_nodes_that_start_together_only_one_makes_a_key(new_database, tmp_path):
    url = (await new_database("migrated")).url

    async def start(name):
        settings = Settings(database_url=url, key_file=tmp_path / name)
        async with opening.open_store(settings, None, serving=True):
            return name

    ends = await asyncio.gather(*map(start, "abcd"), return_exceptions=True)
    [made] = tmp_path.iterdir()
    assert sorted(getattr(end, "code", end) for end in ends) == [made.name, *["key-file"] * 3]


async def test_a_key_file_that_others_can_read_is_refused(world, tmp_path, caplog, monkeypatch):
    path = Path(shutil.copy(world.database.key_file, tmp_path))
    path.chmod(0o644)
    assert await refusal_on_opening(world, key_file=path) == "key-file"
    path.chmod(0o440)
    keys.check_private(path)
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    keys.check_private(path)
    assert caplog.text.count("open to its group") == 1
