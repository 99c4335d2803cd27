"""Back an installation up, restore it, and release it."""

import asyncio

from fairhall._internal.settings import Settings
from fairhall._internal.staff.credentials import DEMO_PASSWORD
from fairhall._internal.store.backup import restoring, saving
from fairhall._internal.store.continuity.system_hold import place

PASSPHRASE = "a café by the harbour"
SECOND_MANAGER = {"username": "auditor", "password": DEMO_PASSWORD}


def quietly():
    pass


async def back_up(world, file):
    await saving.save(world.database.url, world.database.key_file, file, PASSPHRASE, quietly)
    return file


async def restore(file, url, key_file):
    settings = Settings(database_url=url, key_file=key_file)
    return await asyncio.to_thread(restoring.restore, settings, file, PASSPHRASE, None, quietly)


async def hold(world):
    await place(world.store, "For a test.")
    world._staff.clear()


async def release(world):
    released = await (await world.staff("admin")).post(
        "/hold/release", note="All was checked", second=SECOND_MANAGER
    )
    world._staff.clear()
    return released
