"""Heartbeats, slow readers and crowds, on a node inside the test."""

import asyncio
import json
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest
import websockets

from fairhall._internal.accounts.seats import live_links
from fairhall._internal.http import sockets
from fairhall._internal.store import events
from tests.support.games.holdem import web_player
from tests.support.servers.listening import app_of, listening


@pytest.fixture
async def node(world, monkeypatch):
    """It beats only once a test calls `beat`."""
    monkeypatch.setattr(live_links, "HEARTBEAT_SECONDS", 0.2)
    state, tasks = app_of(world).state, []
    async with listening(world) as (port, _), AsyncExitStack() as stack:

        async def connect(**hello):
            url = f"ws://127.0.0.1:{port}/api/v1/live"
            socket = await websockets.connect(url, proxy=None, open_timeout=60, ping_interval=None)
            stack.callback(socket.transport.abort)
            await socket.send(json.dumps(hello))
            assert (await hear(socket))["kind"] == "ready"
            return socket

        tasks.append(asyncio.create_task(state.hub.run()))
        yield SimpleNamespace(
            connect=connect,
            open_now=state.hub._following,
            beat=lambda: tasks.append(asyncio.create_task(state.links.run())),
        )
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def hear(socket):
    return json.loads(await asyncio.wait_for(socket.recv(), 30))


async def test_a_link_ends_however_its_token_dies_and_a_live_token_is_not_looked_up_again(
    world, node, monkeypatch
):
    seated = [await world.seat(await world.account(), number=number) for number in (1, 2, 3)]
    staying = [
        await world.seat(await world.account(hall="summit"), "summit"),
        (await web_player(world, 0)).caller,
    ]
    staying += [await world.staff("admin"), world.terminal("summit", 2), world.caller()]
    seat, session = "seats SET {} WHERE token_digest = $1", "staff_sessions SET {} WHERE token_digest = $1"
    deaths = [
        (seated[0], "signed-out", seat.format("token_digest = 'another'")),
        (seated[1], "idle", seat.format("active_at = clock() - '20 min'::interval")),
        (seated[2], "signed-out", seat.format("device_token_digest = 'another'")),
        (
            (await web_player(world, 0)).caller,
            "idle",
            seat.format("active_at = clock() - '1 hour'::interval"),
        ),
        (
            await world.staff("summit-caller"),
            "signed-out",
            session.format("expires_at = clock() - '1 min'::interval"),
        ),
        (
            await world.staff("harbour-caller"),
            "signed-out",
            "staff SET active = false FROM staff_sessions WHERE id = staff_id AND token_digest = $1",
        ),
        (
            world.terminal("summit", 3),
            "not-paired",
            "devices SET token_digest = NULL WHERE token_digest = $1",
        ),
    ]
    ending = [await node.connect(token=caller.token) for caller, _, _ in deaths]
    lasting = [await node.connect(token=caller.token) for caller in staying]
    for caller, _, change in deaths:
        await world.owner.execute(f"UPDATE {change}", world.store.keys.digest("token", caller.token))
    looked_up, identify = set(), live_links.identify
    monkeypatch.setattr(
        live_links, "identify", lambda store, token: looked_up.add(token) or identify(store, token)
    )
    monkeypatch.setattr(live_links, "_CHECK_SECONDS", 30)
    monkeypatch.setattr(sockets, "_BEATS_TO_ANSWER", 1000)
    node.beat()
    assert [(await hear(socket)).get("code") for socket in ending] == [code for _, code, _ in deaths]
    for socket in ending:
        await socket.wait_closed()
        assert socket.close_code == 1008
    for socket in lasting:
        assert (beat := await hear(socket))["kind"] == "heartbeat" and beat["at"]
    assert looked_up == {caller.token for caller, _, _ in deaths}


async def test_a_peer_that_answers_no_ping_is_dropped_and_one_that_answers_is_kept(node):
    silent, answering = await node.connect(), await node.connect()
    silent.transport.pause_reading()
    ends = {one.transport.get_extra_info("peername")[1]: one for one in node.open_now}
    gone, kept = (ends[socket.local_address[1]] for socket in (silent, answering))
    for _ in range(6):
        for end in (gone, kept):
            end.beat(b"")
        for _ in range(2):  # By the second, the server has read the pong for any ping of its own.
            await (await answering.ping())
    assert (gone.transport.is_closing(), kept.transport.is_closing()) == (True, False)


async def test_a_node_that_has_lost_its_database_sends_its_screens_away(world, node):
    monitor = await node.connect(games=["holdem"])
    world.store.pool.lose()
    node.beat()
    await asyncio.wait_for(monitor.wait_closed(), 30)
    world.store.pool.find()
    assert monitor.close_code == 1013


async def test_a_slow_reader_holds_nobody_back_fills_no_memory_and_misses_nothing(world, node):
    slow, quick = await node.connect(), await node.connect()
    slow.transport.pause_reading()

    def announce(plan):
        for _ in range(400):
            events.announce(plan, "everyone", "test", padding="x" * 70_000)

    await world.write(announce)
    assert [(await hear(quick))["number"] for _ in range(400)] == list(range(1, 401))
    assert max(one.transport.get_write_buffer_size() for one in node.open_now) < 4_000_000
    slow.transport.resume_reading()
    assert [(await hear(slow))["number"] for _ in range(400)] == list(range(1, 401))


async def test_a_crowd_connects_a_few_at_a_time_and_each_catches_up_from_its_own_number(
    world, node, monkeypatch
):
    loop, this_turn, most, shake_hands = asyncio.get_running_loop(), [], [], sockets.Socket.shake_hands

    def counted(socket, request):
        this_turn.append(socket)
        most.append(len(this_turn))
        loop.call_soon(this_turn.clear)
        shake_hands(socket, request)

    monkeypatch.setattr(sockets.Socket, "shake_hands", counted)
    await world.write(lambda plan: [events.announce(plan, "everyone", "test") for _ in range(100)])
    connecting = asyncio.gather(*(node.connect(after={"everyone": seen}) for seen in range(100)))
    for _ in range(20):
        await world.write(events.announce, "everyone", "test")
    for seen, socket in enumerate(await connecting):
        assert [(await hear(socket))["number"] for _ in range(seen, 120)] == list(range(seen + 1, 121))
    assert len(most) == 100 and max(most) <= 8
