"""No limit that a busy node has can lose a claim, and the marks that it keeps are bounded."""

import asyncio
import json
import socket
import struct
import time
from contextlib import AsyncExitStack, asynccontextmanager

import asyncpg
import pytest

from fairhall._internal.games.big.commands import marks
from fairhall._internal.hall import round as hall_round
from fairhall._internal.hall.calling import hearing, under_way
from fairhall._internal.http import downloads, kept_marks, rate_limits
from fairhall._internal.http.rate_limits import BadTokens, RateLimit
from fairhall._internal.refusals import Contended, Overloaded
from fairhall._internal.store.connection.faults import Fault
from fairhall._internal.time_limits import ORDINARY
from tests.support.games.big import balls_filling, card, pass_time, playing
from tests.support.servers.listening import app_of, listening
from tests.support.servers.server import on_linux
from tests.support.world import ok, refusal

CLAIM = {"call": 3, "cards": [{"serial": 1, "numbers": card(1)[:3]}]}
CLAIMED_ON = "SELECT min(call) FROM big_claims"


@pytest.fixture
async def claim(hall, rig):
    """Sends the first player's claim of the line that call 3 has just completed."""
    await playing(hall, rig, balls_filling((card(1), 9)), 3)
    return lambda body=CLAIM: hall.players[0].send("POST", f"{hall.path}/marks", body)


@pytest.fixture
def state(hall):
    return app_of(hall.world).state


async def test_a_full_node_and_the_limits_on_rates_let_a_mark_through(hall, claim, state, monkeypatch):
    monkeypatch.setattr(rate_limits, "time", type("Stopped", (), {"monotonic": lambda: 1.0}))
    for owner, name, exhausted, status in (
        (state.load, "most_requests", 0, 503),
        (state, "rate_limit", RateLimit(0), 429),
        (state.load, "bad_tokens", BadTokens(0), 429),
    ):
        with monkeypatch.context() as patches:
            patches.setattr(owner, name, exhausted)
            assert (await hall.players[0].send("GET", "/big")).status_code == status
            assert (await hall.caller.send("POST", f"{hall.path}/marks", CLAIM)).status_code == status
            assert ok(await claim())["claimed"] == [1]


@asynccontextmanager
async def every_connection_lent(world):
    pool = world.store.pool
    pool.limit(0.05, ORDINARY)
    async with AsyncExitStack() as loans:
        for _ in range(pool.size):
            await loans.enter_async_context(pool.acquire())
        yield


async def test_a_mark_does_not_wait_for_the_connections_of_other_requests(hall, claim):
    async with every_connection_lent(hall.world):
        assert refusal(await hall.players[0].send("GET", "/big")) == (503, "overloaded")
        assert ok(await claim())["claimed"] == [1]


@pytest.mark.parametrize("is_row_busy", [False, True])
@pytest.mark.parametrize("path", ["/big/heard", "/classic/heard-in-room"])
async def test_an_answer_to_a_call_passes_a_full_node_with_no_connection_free(
    hall, claim, state, monkeypatch, path, is_row_busy
):
    world = hall.world
    screen = hall.caller if "room" in path else world.terminal()
    await world.owner.execute(
        "UPDATE hall_rounds SET heard = false, has_paper = true WHERE state = 'playing'"
    )
    monkeypatch.setattr(state.load, "most_requests", 0)
    async with every_connection_lent(world):
        assert refusal(await screen.send("PUT", "/venues/heard")) == (503, "overloaded")
        async with world.holding("SELECT FROM hall_rounds FOR UPDATE" if is_row_busy else "SELECT"):
            answer = asyncio.create_task(screen.put(path))
            await asyncio.sleep(0.3)
        await answer
    assert await world.owner.fetchval("SELECT heard FROM hall_rounds WHERE state = 'playing'")


async def test_an_answer_that_meets_a_busy_game_counts_its_player_in_for_one_call_only(hall, claim):
    world, answered = hall.world, "SELECT count(*) FROM hall_links WHERE heard_call > 0"
    await world.owner.execute("UPDATE hall_rounds SET heard = false; UPDATE hall_links SET heard_call = 0")
    async with world.holding("SELECT FROM hall_rounds FOR NO KEY UPDATE"):
        answer = asyncio.create_task(world.terminal().put("/big/heard"))
        await world.until(answered)
        await world.owner.execute("UPDATE hall_links SET heard_call = 0")  # As at the next call.
    await answer
    assert await world.owner.fetchval(answered) == 0


async def test_a_call_waits_for_an_answer_that_the_node_has_yet_to_read(hall, claim, monkeypatch):
    world, waiting, turn = hall.world, asyncio.Event(), asyncio.Event()
    honest = under_way.let_through

    async def next_turn():
        waiting.set()
        await turn.wait()

    async def let_through(*hall_ids):
        asyncio.get_running_loop().call_later(0.2, turn.set)
        return await honest(*hall_ids)

    monkeypatch.setattr(hearing, "next_turn", next_turn)
    monkeypatch.setattr(under_way, "let_through", let_through)
    monkeypatch.setattr(under_way, "_LET_THROUGH_NANOSECONDS", 10**11)
    await world.owner.execute("UPDATE hall_rounds SET heard = false")
    answer = asyncio.create_task(world.terminal().put("/big/heard"))
    await waiting.wait()
    await hall.wait(3, heard=False)
    await answer
    assert not await world.owner.fetchval("SELECT count(*) FROM hall_moments WHERE kind = 'outage'")


async def test_a_frozen_workers_mark_causes_no_outage_and_is_soon_not_waited_for(hall, claim):
    world, hall_id = hall.world, (await hall.world.owner.fetchval("SELECT hall_id FROM hall_rounds"))
    await hall.wait(0.5)
    await pass_time(
        world, 2.5, work=False, watched=False
    )  # The whole of it counts as unwatched, but for the wait.
    with under_way.in_hand(hall_id):
        await world.catch_up()
        assert await hall.calls() == 4
        await asyncio.sleep(1)
        assert not await under_way.let_through(hall_id)


async def test_a_report_waits_while_the_worker_is_behind(hall, state, monkeypatch):
    monkeypatch.setattr(downloads, "_GLANCES", 10**6)
    auditor = await hall.world.staff("auditor")
    state.load.requests += 100
    report = asyncio.create_task(auditor.get("/reports/trial-balance"))
    await asyncio.sleep(0.3)
    assert not report.done()
    state.load.requests -= 100
    assert (await report)["rows"]


@pytest.mark.parametrize(
    ("step", "error"),
    [
        ("identify", Overloaded("batches")),
        ("run", Overloaded("connections")),
        ("run", Contended()),
        ("run", asyncpg.IdleInTransactionSessionTimeoutError("")),
    ],
)
async def test_a_mark_that_meets_a_full_queue_is_tried_again_for_its_own_call(
    hall, claim, monkeypatch, step, error
):
    module = marks.seats if step == "identify" else under_way
    honest, tried, room = getattr(module, step), asyncio.Event(), asyncio.Event()

    async def full(*arguments):
        tried.set()
        if not room.is_set():
            raise error
        return await honest(*arguments)

    monkeypatch.setattr(module, step, full)
    sent = asyncio.create_task(claim())
    await tried.wait()
    await hall.until_call(4)
    await asyncio.sleep(0.3)
    room.set()
    assert ok(await sent)["call"] == 3


async def test_a_mark_outlives_a_request_that_runs_out_of_time(hall, claim, state, monkeypatch):
    start = state.load.deadlines.start
    monkeypatch.setattr(state.load.deadlines, "start", lambda task, _: start(task, 0))
    async with hall.world.holding(hall_round.lock(hall.game_id)):
        assert refusal(await claim()) == (503, "too-long")
    await hall.world.until(CLAIMED_ON)


async def test_a_node_that_has_lost_the_database_says_so_and_records_the_mark_when_it_is_back(
    hall, claim, new_node
):
    world, other = hall.world, await new_node(hall.world)
    other.store.pool.lose(Fault.AWAY)
    answer = await other.caller(hall.players[0].token).send("POST", f"{hall.path}/marks", CLAIM)
    assert refusal(answer) == (503, "database-away")
    await hall.until_call(5)
    other.store.pool.find()
    await world.until(CLAIMED_ON)
    assert await world.owner.fetchval(CLAIMED_ON) == 3


async def test_the_marks_in_hand_are_bounded_and_one_player_cannot_use_up_anothers_room(
    hall, claim, state, monkeypatch
):
    monkeypatch.setattr(kept_marks, "MOST_OF_ONE_PLAYER", 2)
    monkeypatch.setattr(kept_marks, "MOST_MARKS", 3)
    kept = state.load.marks

    def others():
        return hall.players[1].send("POST", f"{hall.path}/marks", {"call": 3})

    async def in_hand(request):
        before, task = kept._places, asyncio.create_task(request)
        while kept._places == before and not task.done():
            await asyncio.sleep(0)
        return task

    async with hall.world.holding(hall_round.lock(hall.game_id)):
        waiting = [await in_hand(claim()), await in_hand(claim())]
        assert refusal(await claim({"call": 2})) == (429, "too-fast")
        waiting.append(await in_hand(others()))
        assert refusal(await others()) == (503, "overloaded")
        assert len(kept._kept) == 2
    assert [ok(answer)["call"] for answer in await asyncio.gather(*waiting)] == [3] * 3
    assert (kept._places, kept._places_of, kept._kept) == (0, {}, {})


def on_the_wire(hall):
    body = json.dumps(CLAIM)
    return (
        f"POST /api/v1{hall.path}/marks HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
        f"Authorization: Bearer {hall.players[0].token}\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    ).encode()


@pytest.fixture
def arrivals(monkeypatch):
    """The time of arrival that each mark is given."""
    honest, found = marks.mark, []

    async def noting(store, asked):
        found.append(asked.arrived)
        return await honest(store, asked)

    monkeypatch.setattr(marks, "mark", noting)
    return found


@on_linux
@pytest.mark.parametrize("spelling", [b"/marks", b"/%6Darks"])
async def test_a_mark_counts_from_its_last_byte_even_if_its_connection_was_reset_before_it_was_read(
    hall, claim, arrivals, spelling
):
    request = on_the_wire(hall).replace(b"/marks", spelling)
    async with listening(hall.world) as (port, _):
        with socket.create_connection(("127.0.0.1", port)) as client:  # Nothing here lets the node run.
            client.sendall(request[:-1])
            time.sleep(0.5)
            before = time.monotonic()
            client.sendall(request[-1:])
            after = time.monotonic()
            time.sleep(0.5)
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        await hall.world.until(CLAIMED_ON)
    assert before - 0.25 < arrivals[0] < after + 0.25


@pytest.mark.parametrize("others", [1, 2])
async def test_a_mark_that_its_sender_parks_behind_other_requests_counts_from_its_turn(
    hall, claim, arrivals, others
):
    """With two, the node has stopped reading, so the mark waits in the machine and not in the node."""
    slow = f"GET /api/v1/big HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {hall.caller.token}\r\n\r\n"
    async with listening(hall.world) as (port, _):
        _, writer = await asyncio.open_connection("127.0.0.1", port)
        async with hall.world.holding("LOCK halls"):
            writer.write(slow.encode() * others)
            await hall.world.until_blocked(1)
            writer.write(on_the_wire(hall))
            await asyncio.sleep(0.5)
            released = time.monotonic()
        await hall.world.until(CLAIMED_ON)
        writer.close()
    assert arrivals[0] >= released
