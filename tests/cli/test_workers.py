import asyncio
import multiprocessing
import os
import secrets
import shutil
import signal
import time
from contextlib import closing
from itertools import chain
from types import SimpleNamespace

import httpx
import psutil
import pytest

from fairhall._internal import shared_memory
from fairhall._internal.app.workers import sizing, supervisor
from fairhall._internal.hall.calling import under_way
from fairhall._internal.settings import Settings
from fairhall._internal.staff.credentials import DEMO_PASSWORD
from fairhall._internal.store.install.cluster import Cluster
from tests.support.games.holdem import ADULT, OPENING, buy, slip
from tests.support.office import second
from tests.support.servers import metrics
from tests.support.servers.server import Server, on_linux, refusal_line, run
from tests.support.witness import REMOVALS
from tests.support.world import ok

pytestmark = on_linux
FEW = {"workers": 2, "connections": 4}


def workers(server):
    return [
        child
        for child in psutil.Process(server.process.pid).children()
        if child.status() != psutil.STATUS_ZOMBIE
    ]


def total(server, name, **labels):
    samples = (sample for family in metrics.families(server.url) for sample in family.samples)
    return sum(one.value for one in samples if one.name == name and labels.items() <= one.labels.items())


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def client_of(server, worker):
    """A connection that Linux happened to give to this worker."""
    while True:
        http = httpx.Client(base_url=server.url, trust_env=False, timeout=30)
        stream = http.get("/healthz").extensions["network_stream"]
        if any(one.raddr == stream.get_extra_info("client_addr") for one in worker.net_connections()):
            return closing(http)
        http.close()


def sell(world, worker, clerk, *slips):
    """The serials of the tickets, all sold by this worker."""
    with client_of(world.server, worker) as http:
        sales = [
            http.post(
                "/api/v1/holdem/sales",
                json=one | ADULT,
                headers={"Authorization": f"Bearer {clerk.token}", "Idempotency-Key": secrets.token_hex(8)},
            )
            for one in slips
        ]
    return [ticket["serial"] for sale in sales for ticket in ok(sale)["tickets"]]


async def test_workers_share_a_port_sell_without_a_gap_and_count_as_one(new_world):
    world = await new_world(served=True, at=OPENING, **FEW)
    clerk = await world.staff("anchor-clerk")
    await world.until("SELECT count(*) = 5 FROM holdem_draws")
    slips = [slip(hands=1 + n % 3) for n in range(15)]
    counters = (asyncio.to_thread(sell, world, one, clerk, *slips) for one in workers(world.server) * 3)
    assert sorted(chain(*await asyncio.gather(*counters))) == list(range(1, 181))
    until(lambda: total(world.server, "fairhall_requests_total", route="/api/v1/holdem/sales") == 90)
    assert total(world.server, "fairhall_workers") == 2
    assert total(world.server, "fairhall_pool_size", pool="requests") == 8
    assert total(world.server, "process_cpu_seconds_total", worker="2") > 0


async def test_bad_tokens_are_counted_for_the_whole_node(new_world):
    server = (await new_world(served=True, **FEW, requests_per_second=2)).server
    one, other = workers(server)
    with client_of(server, one) as first, client_of(server, other) as last:
        while True:
            began = int(time.monotonic()) + 1
            time.sleep(began - time.monotonic())
            guesses = [
                http.get("/api/v1/device-session", headers={"Authorization": f"Bearer device_{n}"})
                for n, http in enumerate((first, first, last))
            ]
            if int(time.monotonic()) == began:  # Otherwise the count began again in the middle.
                break
    assert [guess.status_code for guess in guesses] == [401, 401, 429]


async def test_a_worker_that_dies_is_replaced_and_its_counts_are_kept(new_world):
    server = (await new_world(served=True, **FEW)).server
    for worker in workers(server):
        with client_of(server, worker) as http:
            ok(http.get("/api/v1/holdem"))
    until(lambda: total(server, "fairhall_requests_total", route="/api/v1/holdem") == 2)
    for replaced, worker in enumerate(workers(server), 1):
        worker.kill()
        until(lambda: server.log.count("Another takes its place") == replaced)  # noqa: B023
        until(lambda: total(server, "fairhall_workers") == 2)
        assert total(server, "fairhall_workers_replaced_total") == replaced
    assert total(server, "fairhall_requests_total", route="/api/v1/holdem") == 2
    assert server.log.count("Fairhall is ready") == 1


@pytest.mark.deployment
def test_a_replacement_leaves_a_removed_witness_removed(tmp_path):
    demo = "--demo", "--demo-witness", "--data-dir", tmp_path / "demo"
    with (
        Server(*demo, **FEW) as server,
        httpx.Client(base_url=f"{server.url}/api/v1", trust_env=False) as http,
    ):
        signed_in = http.post("/staff-session", json={"username": "admin", "password": DEMO_PASSWORD})
        headers = {"Authorization": f"Bearer {ok(signed_in)['token']}", "Idempotency-Key": "a-removal"}
        ok(http.post(REMOVALS, json=second("auditor"), headers=headers))
        workers(server)[0].kill()
        until(lambda: "Another takes its place" in server.log and total(server, "fairhall_workers") == 2)
        assert not httpx.get(f"{server.url}/api/v1/witness", trust_env=False).json()["is_on"]


async def test_a_replacement_that_is_refused_keeps_trying_while_the_rest_serve(new_world, tmp_path):
    database, key_file = (await new_world()).database, tmp_path / "keys.json"
    shutil.copy(database.key_file, key_file)
    with Server("--demo", "--database-url", database.url, "--key-file", key_file, **FEW) as server:
        key_file.write_text("Half written")
        workers(server)[1].kill()
        # Six tries take longer than a stuck worker is borne with.
        until(lambda: server.log.count("Trying again") > 6 or server.process.poll())
        assert httpx.get(f"{server.url}/healthz", trust_env=False).status_code == 200
        ok(httpx.get(f"{server.url}/api/v1/holdem", trust_env=False))
        shutil.copy(database.key_file, key_file)
        until(lambda: total(server, "fairhall_workers") == 2)


async def test_a_window_waits_for_a_mark_that_another_worker_holds_and_not_for_a_dead_ones(monkeypatch):
    async def hold_for_ever(store, mark):
        os._exit(0)

    def as_another_worker(work):
        def child():
            shared_memory.become_worker(1)
            work()

        process = multiprocessing.get_context("fork").Process(target=child)
        process.start()
        process.join()

    monkeypatch.setattr(under_way, "run", hold_for_ever)
    monkeypatch.setattr(under_way, "lane", lambda store: store)
    monkeypatch.setattr(under_way, "_LET_THROUGH_NANOSECONDS", 10**12)
    as_another_worker(lambda: under_way.record(None, 7, None).send(None))
    await under_way.let_through(8)
    waiting = asyncio.create_task(under_way.let_through(7))
    await asyncio.sleep(0.05)
    assert not waiting.done()
    as_another_worker(lambda: None)
    await waiting


async def test_a_stop_lets_every_worker_finish_its_requests(new_world):
    world = await new_world(served=True, at=OPENING, **FEW)
    clerk, server = await world.staff("anchor-clerk"), world.server
    await world.until("SELECT count(*) = 5 FROM holdem_draws")
    await buy(clerk)  # It opens the till, for which two first sales would wait on each other.
    before = workers(server)
    async with world.holding("LOCK holdem_tickets IN SHARE MODE"):
        sales = asyncio.gather(*(asyncio.to_thread(sell, world, worker, clerk, slip()) for worker in before))
        await world.until_blocked(2, "holdem_issue")
        server.process.terminate()
        until(
            lambda: not any(one.status == "LISTEN" for worker in before for one in worker.net_connections())
        )
    assert sorted(await sales) == [[2], [3]]
    assert server.process.wait(60) == 0
    assert not any(worker.is_running() for worker in before)


async def test_more_workers_than_the_database_has_connections_for_are_refused(new_world):
    flags = (await new_world()).database.flags
    ended = run("serve", "--demo", "--port", 0, "--workers", 64, *flags)
    assert ended.returncode == 2
    assert "64 would need up to 2,880 connections" in ended.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("cores", "url", "places", "expected"),
    [
        (1, None, 397, 1),
        (2, None, 397, 2),
        (16, None, 397, 4),
        (16, "postgresql://", 97, 1),
        (16, "postgresql://", 397, 2),
    ],
)
async def test_the_default_suits_the_cores_and_the_connections(monkeypatch, cores, url, places, expected):
    async def one(query):
        return places

    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(cores)))
    store = SimpleNamespace(settings=Settings(database_url=url), pool=SimpleNamespace(one=one))
    assert await sizing.chosen(store) == expected


@pytest.mark.deployment
async def test_a_stuck_worker_makes_the_node_unready_until_it_has_been_replaced(new_world):
    server = (await new_world(served=True, **FEW)).server
    well, stuck = workers(server)
    with client_of(server, well) as http:
        stuck.suspend()
        until(lambda: http.get("/healthz").is_error)
        assert http.get("/healthz").json()["code"] == "worker-stuck"
        until(lambda: http.get("/healthz").is_success)
    assert f"has not answered for {supervisor.KILLED_SECONDS} seconds" in server.log
    until(lambda: not stuck.is_running() and total(server, "fairhall_workers") == 2)


@pytest.mark.deployment
async def test_a_newer_schema_stops_every_worker_and_is_said_once(new_world):
    world = await new_world()
    revision = await world.owner.fetchval("SELECT version_num FROM alembic_version")
    with Server("--demo", *world.database.flags, **FEW) as server:
        await world.owner.execute("UPDATE alembic_version SET version_num = '9999'")
        assert server.process.wait(60) == 2
        assert server.log.count("[database-newer]") == 1
    await world.owner.execute("UPDATE alembic_version SET version_num = $1", revision)


@pytest.mark.deployment
def test_the_demo_on_workers_outlives_its_cluster_and_leaves_nothing_behind_when_it_is_killed(tmp_path):
    cluster = Cluster(tmp_path / "demo")
    with Server("--demo", "--data-dir", cluster.folder, workers=2) as server:
        assert "See --host and --port" in refusal_line(
            run("serve", "--port", server.port, "--workers", 2, "--data-dir", tmp_path / "other")
        )
        cluster.postmaster().send_signal(signal.SIGKILL)
        workers(server)[0].kill()
        until(lambda: "Another takes its place" in server.log and total(server, "fairhall_workers") == 2)
        until(lambda: httpx.get(f"{server.url}/healthz", trust_env=False).is_success)

        before = workers(server)
        server.kill()
        until(lambda: not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in before))
        server.start()
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 0
    assert cluster.postmaster() is None
