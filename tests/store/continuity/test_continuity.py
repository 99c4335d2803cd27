"""A database that goes back in time holds the system, and a failover that lost nothing does not."""

import json

import pytest
import websockets

from tests.support.games import holdem
from tests.support.recovery import SECOND_MANAGER
from tests.support.servers.postgres import (
    eventually,
    hand_over,
    make_synchronous,
    node,
    until_alert,
    until_health,
)
from tests.support.world import refusal

HELD = 409, "system-held"


async def cash(world, voucher):
    """After a fresh sign-in, since a hold signs everyone out."""
    await until_health(world, "ok")
    world._staff.clear()
    return await (await world.staff("anchor-clerk")).send(
        "POST", "/accounts/closures", {"account": voucher["voucher"]}
    )


async def cash_out_of_hearing(world, primary, standby):
    voucher = await holdem.voucher(world, 5000)
    await standby.catch_up_with(primary)
    standby.stop()
    assert (await cash(world, voucher)).json()["cash_cents"] == 5000
    return voucher


async def last_ticket(world):
    """For the last draw on sale, which is minutes away."""

    async def coming():
        return (await world.caller().get("/holdem"))["coming"]

    draw = (await eventually(coming))[-1]["number"]
    [ticket] = await holdem.buy(await world.staff("anchor-clerk"), first_draw=draw)
    return ticket


async def is_open(world, ticket):
    return (await world.caller().get(f"/holdem/draws/{ticket['draw']}"))["state"] == "open"


async def hear(socket, kind):
    while json.loads(await socket.recv())["kind"] != kind:
        pass


@pytest.mark.parametrize("declared", [False, True], ids=["undeclared", "declared-but-not-in-force"])
async def test_a_voucher_is_not_paid_again_by_a_standby_that_never_heard_of_it(pair, declared):
    primary, standby = pair
    async with node(primary.flags(standby), strict_replication=declared) as world:
        voucher = await cash_out_of_hearing(world, primary, standby)
        primary.crash()
        await until_health(world, "database-away")
        standby.start()
        await until_health(world, "database-read-only")
        standby.promote()

        assert refusal(await cash(world, voucher)) == HELD
        assert "lacks a commit" in await until_alert(world, "system-held")
        assert (await world.metrics())["fairhall_held",] == 1
        admin = await world.staff("admin")
        assert await admin.refused("/hold/release", note="Surely", nothing_lost=True) == (409, "loss-known")
        await admin.post("/hold/release", note="The voucher is on the counters' list", second=SECOND_MANAGER)

        await standby.value("SELECT count(pg_terminate_backend(pid, 5000)) FROM pg_stat_activity "
                            "WHERE usename = 'fairhall_server'")  # fmt: skip
        await until_health(world, "ok")
        assert (await world.metrics())["fairhall_held",] == 0, "The same loss held it a second time."
    assert await standby.findings() == []


@pytest.mark.parametrize("declared", [False, True], ids=["undeclared", "declared-but-not-in-force"])
async def test_a_node_that_starts_after_such_a_promotion_holds_the_system_too(pair, declared):
    primary, standby = pair
    async with node(primary.flags(), strict_replication=declared) as world:
        voucher = await cash_out_of_hearing(world, primary, standby)
    primary.crash()
    standby.start().promote()
    async with node(primary.flags(standby), strict_replication=declared) as world:
        assert refusal(await cash(world, voucher)) == HELD


async def test_strict_replication_is_no_excuse_for_promoting_the_standby_that_was_behind(pair, new_postgres):
    primary, _ = pair
    behind = new_postgres().follow(primary, "behind")
    await make_synchronous(primary)
    async with node(primary.flags(behind), strict_replication=True) as world:
        voucher = await cash_out_of_hearing(world, primary, behind)
        primary.crash()
        await until_health(world, "database-away")
        behind.start().promote()
        assert refusal(await cash(world, voucher)) == HELD


async def test_recovery_to_a_point_in_time_holds_the_system_by_itself(pair, new_postgres):
    (primary, _), recovered = pair, new_postgres()
    await make_synchronous(primary)
    async with node(primary.flags(), strict_replication=True) as world:
        voucher = await holdem.voucher(world, 5000)
        await primary.value("SELECT pg_create_restore_point('unpaid')")
        assert (await cash(world, voucher)).is_success
    primary.stop()
    (recovered.data / "recovery.signal").touch()
    hand_over(recovered.data)
    recovered.start(
        restore_command=f"cp {primary.data}/pg_wal/%f %p",
        recovery_target_name="unpaid",
        recovery_target_action="promote",
    )
    await recovered.until("SELECT NOT pg_is_in_recovery()")
    async with node(recovered.flags(), strict_replication=True) as world:
        assert refusal(await cash(world, voucher)) == HELD
        held = (await (await world.staff("admin")).get("/overview"))["hold"]
        assert "point in time" in held["reason"] and not held["may_be_clean"]


async def test_a_running_node_notices_a_disks_snapshot_though_its_timeline_is_the_same(new_postgres):
    original = new_postgres().start()
    async with node(original.flags()) as world:
        voucher = await holdem.voucher(world, 5000)
        original.stop()
        snapshot = new_postgres(original)
        await until_health(world, "database-away")
        original.start()
        assert (await cash(world, voucher)).is_success
        original.crash()
        await until_health(world, "database-away")
        snapshot.port = original.port
        snapshot.start()
        assert refusal(await cash(world, voucher)) == HELD


async def test_a_strict_failover_voids_nothing_and_work_and_events_resume(pair):
    primary, standby = pair
    await make_synchronous(primary)
    async with node(standby.flags(primary), strict_replication=True) as world:
        voucher, ticket = await holdem.voucher(world, 5000), await last_ticket(world)
        assert (await cash(world, voucher)).is_success
        live = world.server.url.replace("http", "ws") + "/api/v1/live"
        async with websockets.connect(live, proxy=None) as socket:
            await socket.send("{}")
            await hear(socket, "ready")
            primary.crash()
            await until_health(world, "database-read-only")
            standby.promote()
            assert refusal(await cash(world, voucher)) == (409, "account-closed")
            await (await world.staff("admin")).post("/stops", game="starship", reason="To be heard")
            await hear(socket, "offer-changed")
        assert "Nothing was lost" in await until_alert(world, "database-failed-over")
        assert await is_open(world, ticket)
        await standby.until("SELECT NOT EXISTS (SELECT FROM chain_outbox)")
    assert await standby.findings() == []


async def test_a_node_that_starts_just_after_a_strict_failover_carries_on(pair):
    primary, standby = pair
    await make_synchronous(primary)
    async with node(primary.flags(standby), strict_replication=True) as world:
        voucher = await holdem.voucher(world, 5000)
    primary.crash()
    standby.promote()
    async with node(primary.flags(standby), strict_replication=True) as world:
        assert (await cash(world, voucher)).json()["cash_cents"] == 5000


async def test_an_administrator_releases_a_clean_switchover_and_its_tickets_stay_good(pair):
    primary, standby = pair
    async with node(primary.flags(standby)) as world:
        voucher, ticket = await holdem.voucher(world, 5000), await last_ticket(world)
        primary.stop()
        await until_health(world, "database-read-only")
        standby.promote()
        assert refusal(await cash(world, voucher)) == HELD
        released = await (await world.staff("admin")).post(
            "/hold/release", note="Planned", nothing_lost=True, second=SECOND_MANAGER
        )
        assert (released["epoch"], sum(released["voided"].values())) == (1, 0)
        assert (await cash(world, voucher)).is_success and await is_open(world, ticket)
    assert await standby.findings() == []
