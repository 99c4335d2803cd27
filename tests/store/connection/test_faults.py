"""A node says what is wrong with its database: in /healthz, in refusals, in the metrics, and afterwards in an alert."""

import asyncio
import socket
import subprocess
from contextlib import contextmanager, suppress

import pytest

from tests.support.games import holdem
from tests.support.servers.postgres import (
    eventually,
    hand_over,
    make_synchronous,
    node,
    until_alert,
    until_health,
)
from tests.support.servers.server import refusal_line, run
from tests.support.world import ok, refusal

SALE = {"amount_cents": 5000, **holdem.ADULT}
WAITING = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
SESSIONS = "SELECT count(*) FROM pg_stat_activity WHERE usename = 'fairhall_server'"
SOLD = "SELECT count(*) FROM retry_keys WHERE key = 'one-sale'"


async def assert_all_say(world, clerk, code):
    await until_health(world, code)
    sale = await clerk.send("POST", "/vouchers", SALE)
    assert (refusal(sale), sale.headers["retry-after"]) == ((503, code), "1")
    assert (await world.http.head("/healthz")).status_code == 503
    metrics = await world.metrics()
    assert [key[1] for key, value in metrics.items() if key[0] == "fairhall_database_fault" and value] == [
        code
    ]


async def test_unsafe_settings_are_overruled_where_a_session_can_and_told_where_it_cannot(new_postgres):
    postgres = new_postgres().start(fsync="off", synchronous_commit="off")
    await postgres.value(
        "ALTER TABLE retry_keys ADD commits text DEFAULT current_setting('synchronous_commit')"
    )
    async with node(postgres.flags(), strict_replication=True) as world:
        await holdem.voucher(world)
        assert await postgres.value("SELECT array_agg(DISTINCT commits) FROM retry_keys") == ["on"]

        at_the_start = world.server.log.partition("is ready at")[0]
        assert "fsync off" in at_the_start and "waits for no standby" in at_the_start
        assert "fsync off" in await until_alert(world, "unsafe-database")
        admin, metrics = await world.staff("admin"), await world.metrics()
        kinds = ("fsync", "full_page_writes", "replication")
        assert [metrics["fairhall_database_warning", kind] for kind in kinds] == [1, 0, 1]
        assert len((await admin.get("/overview"))["warnings"]) == 2

        postgres.reload(fsync="on")
        await postgres.until("SELECT current_setting('fsync')::boolean")
        assert (await world.metrics())["fairhall_database_warning", "fsync"] == 0
        assert len((await admin.get("/overview"))["warnings"]) == 1


async def test_with_no_standby_nothing_is_acknowledged_or_leaked_and_play_resumes_when_it_returns(pair):
    primary, standby = pair
    await make_synchronous(primary)
    async with node(primary.flags(), strict_replication=True, connections=4) as world:
        clerk = await world.staff("anchor-clerk")
        standby.stop()
        assert refusal(await clerk.send("POST", "/vouchers", SALE, key="one-sale")) == (503, "no-standby")
        await assert_all_say(world, clerk, "no-standby")

        waiting, sessions = await primary.value(WAITING), await primary.value(SESSIONS)
        for _ in range(12):
            again = await clerk.send("POST", "/vouchers", SALE, key="one-sale")
            assert refusal(again) == (503, "no-standby")
            await asyncio.sleep(0.5)
        assert await primary.value(WAITING) == waiting
        assert await primary.value(SESSIONS) <= sessions + 1
        assert "waiting for a standby" in refusal_line(run("serve", "--demo", "--port", 0, *primary.flags()))

        standby.start()
        await until_health(world, "ok")
        ok(await clerk.send("POST", "/vouchers", SALE, key="one-sale"))
        assert await primary.value(SOLD) == 1
        assert "waiting for a standby" in await until_alert(world, "no-standby")
    assert await primary.findings() == []


async def test_a_commit_whose_wait_was_cancelled_is_neither_acknowledged_nor_replayed(pair, unwatched_world):
    """PostgreSQL reports such a commit as a success, and shows it to readers. It is safe once the standby has it."""
    primary, standby = pair
    await make_synchronous(primary)
    world = await unwatched_world(primary)
    clerk = await world.staff("anchor-clerk")
    await holdem.voucher(world)
    await asyncio.gather(*(world.store.pool.execute("SELECT pg_sleep(0.1)") for _ in range(5)))
    standby.stop()

    async def sell_with_waits_cancelled():
        sale = asyncio.create_task(clerk.send("POST", "/vouchers", SALE, key="one-sale"))
        while not (await asyncio.wait([sale], timeout=0.05))[0]:
            await primary.value(WAITING.replace("*", "pg_cancel_backend(pid)"))
        return sale.result()

    assert refusal(await sell_with_waits_cancelled()) == (503, "no-standby")
    assert await primary.value(SOLD) == 1
    assert refusal(await sell_with_waits_cancelled()) == (503, "no-standby")
    standby.start()
    assert ok(await clerk.send("POST", "/vouchers", SALE, key="one-sale"))["control_number"]


async def test_a_database_that_turns_read_only_is_named_and_a_start_on_a_standby_is_refused(pair):
    primary, standby = pair
    async with node(primary.flags()) as world:
        clerk, head = await world.staff("anchor-clerk"), await world.http.head("/healthz")
        assert (head.status_code, head.content) == (200, b"")
        primary.reload(default_transaction_read_only="on")
        await assert_all_say(world, clerk, "database-read-only")
        assert "read-only" in refusal_line(run("serve", "--demo", "--port", 0, *standby.flags()))
        primary.reload(default_transaction_read_only="off")
        await until_health(world, "ok")
        await holdem.voucher(world)


@contextmanager
def on_a_small_disk(folder):
    aside = folder.rename(folder.with_name("aside"))
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=48m,mode=700", "tmpfs", folder]).returncode:
        pytest.skip("This user may not mount a file system.")
    try:
        subprocess.run(["cp", "-a", f"{aside}/.", folder], check=True)
        yield hand_over(folder)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


async def test_a_full_disk_is_named_while_reads_go_on_and_play_resumes_when_there_is_room(new_postgres):
    postgres = new_postgres()
    with on_a_small_disk(postgres.data / "base") as disk:
        async with node(postgres.start().flags()) as world:
            clerk = await world.staff("anchor-clerk")
            with suppress(OSError):
                (disk / "filler").write_bytes(bytes(48 << 20))
            await until_health(world, "database-full")
            assert (await world.metrics())["fairhall_database_fault", "database-full"] == 1

            async def refused_sale():
                sale = await clerk.send("POST", "/vouchers", SALE)
                return not sale.is_success and refusal(sale)

            assert await eventually(refused_sale) == (503, "database-full")
            await world.caller().get("/holdem")

            (disk / "filler").unlink()
            await until_health(world, "ok")
            await holdem.voucher(world)
            assert "disk is full" in await until_alert(world, "database-full")
        assert await postgres.findings() == []
        postgres.crash()


async def test_a_host_that_accepts_a_connection_and_says_nothing_is_passed_over(pair):
    primary, standby = pair
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hosts = ",".join(
            f"127.0.0.1:{port}" for port in (silent.getsockname()[1], standby.port, primary.port)
        )
        url = f"postgresql://fairhall_server@{hosts}/postgres?connect_timeout=600"
        async with node(["--database-url", url, "--key-file", primary.key_file]) as world:
            await holdem.voucher(world)


async def test_the_metrics_give_the_age_of_the_last_backup_and_of_the_last_audit_that_passed(
    new_world, tmp_path
):
    world = await new_world(at="2040-01-01 12:00-08")

    async def ages_in_hours():
        metrics = await world.metrics()
        return [metrics[f"fairhall_{kind}_age_seconds",] / 3600 for kind in ("backup", "audit")]

    assert min(await ages_in_hours()) > 1000
    backup = run("backup", *world.database.flags, tmp_path / "backup", backup_passphrase="a long passphrase")
    assert backup.returncode == 0, backup.stderr
    await world.set_clock("2040-01-01 13:00-08")
    assert run("audit", *world.database.flags).returncode == 0
    await world.set_clock("2040-01-01 15:00-08")
    assert await ages_in_hours() == [3, 2]

    await world.account()
    await world.tamper("UPDATE ledger_balances SET balance_cents = balance_cents + 1")
    assert run("audit", *world.database.flags).returncode == 1
    assert await ages_in_hours() == [3, 2]
