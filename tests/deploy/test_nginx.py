import asyncio
import json
from contextlib import ExitStack
from dataclasses import replace

import httpx
import pytest
import websockets

from fairhall._internal.http import rate_limits
from fairhall._internal.store import events
from tests.support.servers.nginx import nginx
from tests.support.servers.server import Server
from tests.support.world import PIN, ok, refusal

pytestmark = pytest.mark.deployment

HELD = "LOCK ledger_transactions IN SHARE MODE"


async def test_two_nodes_behind_the_shipped_file_act_as_one_while_each_stops(world):
    nodes = [Server("--demo", *world.database.flags, drain_seconds=1) for _ in range(2)]
    with ExitStack() as stack:
        await asyncio.gather(*(asyncio.to_thread(stack.enter_context, node) for node in nodes))
        proxy = stack.enter_context(nginx(*(node.port for node in nodes)))
        async with httpx.AsyncClient(
            base_url=proxy.url, verify=proxy.trust, trust_env=False, timeout=30
        ) as http:
            world = replace(world, http=http)
            account = await world.account()
            await check_the_edge(world, proxy, account.cashier)
            await check_both_serve(world, proxy, nodes, account)
            survivor = await check_a_killed_node(world, nodes, account)
            await check_a_graceful_stop(world, proxy, survivor, account)
            gone = await account.cashier.send("POST", "/accounts/top-ups", {})
            assert (refusal(gone), gone.headers["retry-after"]) == ((503, "no-node"), "1")
    assert all(json.loads(line)["path"] for line in proxy.log) and proxy.log
    assert not [
        secret
        for secret in ("a-secret", account.cashier.token)
        if secret in "".join(proxy.log + proxy.errors)
    ]


async def check_the_edge(world, proxy, cashier):
    http = world.http
    assert (await http.get(f"{proxy.plain_url}/play")).headers["location"] == "https://127.0.0.1/play"
    assert refusal(await http.get("/metrics")) == (404, "not-found")
    for path, most in {
        "/api/v1/staff-session": rate_limits.MOST_BODY_BYTES,
        **rate_limits.LARGER_BODIES,
    }.items():
        assert (await http.post(path, content=b" " * most)).status_code in (401, 422)
        assert refusal(await http.post(path, content=b" " * (most + 1))) == (413, "too-large")
    await cashier.send("PUT", "/answers/a-secret-key/printed")
    assert (await cashier.get("/accounts?limit=1&q=a-secret"))["next"] is None
    login = {"username": "nobody", "password": "a-secret-password"}
    await http.post("/api/v1/staff-session", json=login, headers={"X-Forwarded-For": "127.9.9.9"})
    sources = await world.owner.fetchval("SELECT string_agg(subject, ' ') FROM wrong_tries")
    assert "127.0.0.1" in sources and "127.9.9.9" not in sources


async def check_both_serve(world, proxy, nodes, account):
    async with await following(proxy) as one, await following(proxy) as other:
        for _ in range(4):
            assert await account.balance() == 2000
        await world.write(events.announce, "everyone", "test")
        assert [await hear(socket) for socket in (one, other)] == ["test", "test"]
        for node in nodes:
            metrics = await metrics_of(world, node)
            assert "fairhall_websockets 1.0" in metrics and '/accounts/lookups",status="200"' in metrics


async def check_a_killed_node(world, nodes, account):
    """The client sends once, and nginx takes the request to the other node."""
    async with world.holding(HELD):
        sent = await held_top_up(world, account)
        busy = [
            'fairhall_pool_in_use{pool="requests"} 1.0' in await metrics_of(world, node) for node in nodes
        ]
        doomed, survivor = nodes if busy[0] else nodes[::-1]
        doomed.kill()
    assert (ok(await sent) and await account.balance()) == 2500
    return survivor


async def check_a_graceful_stop(world, proxy, node, account):
    socket = await following(proxy)
    async with world.holding(HELD):
        sent = await held_top_up(world, account)
        node.process.terminate()
        while (health := await world.http.get(f"{node.url}/healthz")).is_success:
            await asyncio.sleep(0.02)
        assert refusal(health) == (503, "stopping")
        with pytest.raises(websockets.ConnectionClosed, match="1012"):
            await hear(socket)
    ok(await sent)
    assert await asyncio.to_thread(node.process.wait) == 0
    assert await world.owner.fetchval("SELECT sum(balance_cents) FROM ledger_balances") == 3000


async def held_top_up(world, account):
    body = {"account": account.number, "pin": PIN, "amount_cents": 500}
    sent = asyncio.create_task(account.cashier.send("POST", "/accounts/top-ups", body))
    await world.until_blocked(1, "ledger_post")
    return sent


async def metrics_of(world, node):
    return (await world.http.get(f"{node.url}/metrics")).text


async def following(proxy):
    url = proxy.url.replace("http", "ws") + "/api/v1/live"
    socket = await websockets.connect(url, ssl=proxy.trust, proxy=None)
    await socket.send("{}")
    assert await hear(socket) == "ready"
    return socket


async def hear(socket):
    while (kind := json.loads(await socket.recv())["kind"]) == "heartbeat":
        pass
    return kind
