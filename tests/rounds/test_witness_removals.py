"""The witness stays until two people remove it."""

import asyncio
import json
import re
from dataclasses import replace

import httpx
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from fairhall import Refusal, verify
from fairhall._internal.proof.beacon import QUICKNET
from fairhall._internal.rounds import records, witness_settings
from fairhall._internal.rounds.catalogue import GAMES
from fairhall._internal.rounds.witness_settings import Adopt
from fairhall._internal.store import locks, pipeline
from tests.rounds.test_beacon_waits import alerts, check
from tests.support.games.holdem import OPENING, at, make_draw
from tests.support.logins import WHY
from tests.support.office import second
from tests.support.servers.forked import ForkedServer
from tests.support.servers.server import run
from tests.support.witness import REMOVALS, switch_off_unsigned

ANOTHER_KEY = Ed25519PrivateKey.generate().public_key()


@pytest.fixture
async def outside(new_witnessed):
    outside = await new_witnessed(at=OPENING)
    await outside.world.catch_up()
    return outside


async def remove(world, **how):
    return await (await world.staff("admin")).post(REMOVALS, **second("auditor"), **how)


async def faults(outside, folder):
    await records.export(outside.world.store, GAMES, folder, None, lambda: None)
    found = verify.check_files(folder, public_key=(folder / "public-key.pem").read_text(), **outside.trusted)
    return [fault.code for fault in found.faults]


async def test_a_start_without_the_witness_changes_nothing(outside):
    await pipeline.run(outside.world.store, Adopt(None))
    assert (await outside.draw(1))["format"] == 2
    assert await alerts(outside.world) == []


async def test_a_start_can_move_the_witness_and_cannot_swap_it_or_the_beacon(outside):
    store = outside.world.store
    first = await witness_settings.newest(store.pool)
    for other in (replace(first, key=ANOTHER_KEY), replace(first, beacon=QUICKNET)):
        with pytest.raises(Refusal, match="two people first remove"):
            await pipeline.run(store, Adopt(other))
        await pipeline.run(store, Adopt(replace(other, is_on=False)))
        assert await witness_settings.newest(store.pool) == first
    await pipeline.run(store, Adopt(moved := replace(first, url="http://127.0.0.1:1")))
    assert await witness_settings.newest(store.pool) == moved


async def test_two_people_remove_it_and_the_records_verify_only_with_their_removal(outside, tmp_path):
    world, folder = outside.world, tmp_path / "records"
    admin = await world.staff("admin")
    assert (await admin.refused(REMOVALS, **second("harbour-supervisor")))[1] == "wrong-second-person"
    change = await admin.post(REMOVALS, **WHY)
    await world.run_to(at("20:00:50"))
    await (await world.staff("auditor")).put(f"/changes/{change['id']}/decision", approved=True)
    assert (await make_draw(world))["state"] == "sealed"  # It was sealed for the witness, and still waits.
    await outside.bring_entropy()
    later = await make_draw(world, 2)
    assert [(await check(outside, later["id"] - back))["format"] for back in (1, 0)] == [2, 1]
    assert await alerts(world) == ["witness-removed"]
    assert (await admin.refused(REMOVALS, **second("auditor")))[1] == "no-change"

    assert await faults(outside, folder) == []
    [file] = folder.glob("witness-removal-*.pem")
    assert (await world.caller().get("/witness"))["removals"] == [file.read_text()]
    flags = "--key", folder / "public-key.pem", "--witness-key", outside.settings["witness_key"]
    command = "verify", *flags, "--beacon-info", outside.settings["beacon_info"], folder / "holdem"
    said = await asyncio.to_thread(run, *command)
    assert said.returncode == 0, said.stdout
    for line in (
        "removed the witness",
        "quicknet, under a witness: 0",
        "stand-in beacon.*: 1",
        "no witness.*: 1",
    ):
        assert re.search(line, said.stdout)
    file.unlink()
    said = await asyncio.to_thread(run, *command, "--json")
    assert (said.returncode, [fault["code"] for fault in json.loads(said.stdout)["faults"]]) == (
        1,
        ["not-witnessed"],
    )


async def test_an_approval_does_not_remove_the_next_witness(outside):
    world = outside.world
    first = await witness_settings.newest(world.store.pool)
    change = await (await world.staff("admin")).post(REMOVALS, **WHY)
    await remove(world)
    await pipeline.run(world.store, Adopt(replace(first, key=ANOTHER_KEY)))
    late = await (await world.staff("auditor")).send(
        "PUT", f"/changes/{change['id']}/decision", {"approved": True}
    )
    assert late.json()["code"] == "overtaken"
    assert await alerts(world) == ["witness-removed", "witness-changed"]


async def test_what_an_earlier_release_switched_off_fails_until_two_people_sign_for_it(outside, tmp_path):
    world = outside.world
    first = await witness_settings.newest(world.store.pool)
    await outside.draw(1)
    await switch_off_unsigned(world)
    await outside.draw(2)
    await pipeline.run(world.store, Adopt(first))
    assert await faults(outside, tmp_path / "records") == ["not-witnessed"]
    assert (await world.caller().get("/witness"))["unsigned_removals"] == 1
    await remove(world, earlier=True)
    assert (await outside.draw(3))["format"] == 2
    assert await faults(outside, tmp_path / "records") == []
    assert (await world.caller().get("/witness"))["unsigned_removals"] == 0


async def test_a_seal_waits_for_a_removal_that_is_being_made(outside):
    """It would otherwise be witnessed, and later than the removal, and every round after it would fail."""
    world, lock = outside.world, witness_settings.LOCK
    await world.set_clock(at("20:00:50"))
    async with world.owner.transaction():
        await world.owner.execute(
            "SELECT pg_advisory_xact_lock($1, $2)", locks.CLASSES[lock.rank], lock.number
        )
        sealing = asyncio.create_task(world.catch_up())
        waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted AND objid = $1"
        while not (sealing.done() or await world.owner.fetchval(waiting, lock.number)):
            await asyncio.sleep(0.02)
        await switch_off_unsigned(world)
    await sealing
    sources = await world.owner.fetch("SELECT entropy_source FROM rounds WHERE sealed_at IS NOT NULL")
    assert [source for (source,) in sources] == ["operating-system"]


def test_the_demos_witness_runs_on_after_a_start_without_its_flag(tmp_path):
    demo = "--demo", "--data-dir", tmp_path / "data"
    with ForkedServer(*demo, "--demo-witness"):
        pass
    with ForkedServer(*demo) as server, httpx.Client(trust_env=False, timeout=30) as http:
        said = http.get(f"{server.url}/api/v1/witness").json()
        url = re.search(r"witness at (\S+)/", server.log)[1]
        assert (said["is_on"], said["witness_keys"]) == (True, [http.get(f"{url}/public-key").text])
