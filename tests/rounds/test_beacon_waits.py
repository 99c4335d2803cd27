"""An honest server, with its witness or its beacon down, slow or lying."""

import json
from contextlib import AsyncExitStack

import asyncpg
import pytest
from starlette.responses import JSONResponse, Response

from fairhall import Refusal, verify
from fairhall._internal.hall import halls
from fairhall._internal.rounds import beacon_client, witness_settings
from fairhall._internal.rounds.beacon_client import Trouble
from fairhall._internal.rounds.sealing import WAITING
from fairhall._internal.settings import Settings
from tests.support.games.big import EVENING, Hall, pass_time
from tests.support.games.holdem import ADULT, OPENING, at, buy, make_draw, raising, slip
from tests.support.witness import DOWN, hanging, lying_relay

FORGED = {
    "key_id": "ab" * 8,
    "beacon_round": 5,
    "signed_at": "2020-01-01T00:00:00.000000Z",
    "signature": "cd" * 64,
}


async def until_trouble(world, trouble):
    await world.until("SELECT bool_and(trouble = $1) FROM beacon_waits", trouble)


async def alerts(world):
    return [kind for (kind,) in await world.owner.fetch("SELECT kind FROM alerts ORDER BY id")]


async def check(outside, round_id):
    record = await outside.world.caller().get(f"/rounds/{round_id}/record")
    pem = (await outside.world.http.get("/api/v1/public-key")).text
    verify.check_record(json.dumps(record), public_key=pem, **outside.trusted)
    return record["header"]


async def test_a_draw_waits_out_every_trouble_and_then_finishes_by_itself(new_witnessed):
    outside = await new_witnessed(at=OPENING)
    world, anyone, [relay] = outside.world, outside.world.caller(), outside.relays
    await world.catch_up()
    [ticket] = await buy(await world.staff("anchor-clerk"))
    await world.run_to(at("20:00:50"))
    assert (await anyone.get("/holdem"))["waiting_because"] is None
    await world.run_to(at("20:01:00"))
    assert (await anyone.get("/holdem"))["waiting_because"] == WAITING

    for witness_is, relay_is, trouble in (
        (DOWN, None, Trouble.WITNESS_AWAY),
        (JSONResponse(FORGED), None, Trouble.WITNESS_FALSE),
        (hanging, None, Trouble.WITNESS_AWAY),
        (Response(status_code=409), None, Trouble.WITNESS_REFUSED),
        (None, DOWN, Trouble.BEACON_AWAY),
        (None, lying_relay(), Trouble.BEACON_FALSE),
        (None, hanging, Trouble.BEACON_AWAY),
        (None, Response("<html>"), Trouble.BEACON_FALSE),
    ):
        outside.service.instead, relay.instead = witness_is, relay_is
        async with outside.working():
            await until_trouble(world, trouble)
        await world.catch_up()
        assert (await anyone.get("/holdem"))["waiting_because"] == trouble

    async with outside.working():
        await world.run_to(at("20:02:10"))
        await world.until("SELECT count(*) > 0 FROM alerts WHERE kind = 'draw-waiting'")
        lobby, clerk = await anyone.get("/holdem"), await world.staff("anchor-clerk")
        assert (lobby["dealing"], lobby["recent"]) == (None, [])
        assert [draw["state"] for draw in lobby["coming"]] == ["sealed"] * 2 + ["open"] * 5
        assert (await clerk.refused("/holdem/sales", **slip(), **ADULT))[1] == "sales-closed"
        assert (await clerk.refused("/holdem/raises", **raising(ticket, 400), **ADULT))[0] == 409
        await buy(clerk, first_draw=3)
        assert (await world.metrics())["fairhall_beacon_wait_seconds",] == 80
        assert await world.findings() == []
        relay.instead = None
        await world.until("SELECT NOT EXISTS (SELECT FROM beacon_waits)")
    await world.run_to(at("20:02:50"))
    await outside.bring_entropy()
    await make_draw(world, 3)
    assert [draw["number"] for draw in (await anyone.get("/holdem"))["recent"]] == [3, 2, 1]
    header = await check(outside, ticket["round_id"])
    assert (header["format"], header["seal"]["count"], await outside.look()) == (2, 1, [])
    with pytest.raises(asyncpg.PostgresError):
        await world.owner.execute("UPDATE rounds SET entropy = 'again' WHERE number = 1")


async def test_a_later_draw_is_not_dealt_past_one_that_waits(new_witnessed):
    outside = await new_witnessed(at=OPENING)
    world = outside.world
    await world.catch_up()
    await world.set_clock(at("20:00:50"))
    await outside.bring_entropy()
    await world.run_to(at("20:02:00"))
    lobby = await world.caller().get("/holdem")
    assert ([draw["number"] for draw in lobby["recent"]], lobby["dealing"]) == ([1], None)


async def test_one_good_relay_among_bad_ones_is_enough_and_two_nodes_agree(
    new_witnessed, new_node, monkeypatch
):
    monkeypatch.setattr(beacon_client, "PATIENCE_SECONDS", 60)
    outside = await new_witnessed(relays=4, at=OPENING)
    world = outside.world
    for relay, instead in zip(outside.relays, (hanging, lying_relay(), DOWN), strict=False):
        relay.instead = instead
    await world.catch_up()
    await world.run_to(at("20:00:50"))
    async with outside.working((await new_node(world)).store):
        await outside.bring_entropy()
    assert (await check(outside, (await make_draw(world))["id"]))["seal"]["entropy_source"] == "beacon"
    assert outside.status.rounds == 1


async def test_a_big_game_does_not_start_and_is_not_voided_however_long_it_waits(new_witnessed):
    outside = await new_witnessed(bingo=True, at=EVENING, idle_seconds=3600)
    world, hall = outside.world, await Hall.open(outside.world)
    outside.service.instead = DOWN
    await hall.start()
    await pass_time(world, 1, watched=False)
    assert (await hall.view())["waiting_because"] == WAITING
    async with outside.working():
        await until_trouble(world, Trouble.WITNESS_AWAY)
        for held in (True, False):
            await hall.caller.put(f"{hall.path}/hold", held=held)
        await pass_time(world, 900, heard=False, watched=False)
        game, told = await hall.view(), await world.events(f"venue:{hall.id}")
        assert (game["balls"], game["outage"], game["waiting_because"]) == ([], False, Trouble.WITNESS_AWAY)
        assert [data for kind, data in told if kind == "big-lobby"][-1]["lobby"]["playing"][
            "waiting_because"
        ] == Trouble.WITNESS_AWAY
        assert (await hall.players[0].refused(f"{hall.path}/cards", cards=1, total_cents=50))[0] == 409
        assert (await hall.view("selling"))["number"] == 2
    outside.service.instead = None
    await outside.bring_entropy()
    await hall.until_call(45)
    await hall.mark(0)
    await hall.wait(3)
    assert ((await check(outside, hall.game_id))["status"], await outside.look()) == ("finished", [])
    assert outside.status.streams[0].name == "BIG Bingo at Harbour Hall"
    assert (outside.status.streams[0].sales_cents, outside.status.streams[0].prizes_cents > 0) == (300, True)


async def test_the_beacon_waits_for_whoever_holds_the_hall_as_a_void_does(new_witnessed):
    outside = await new_witnessed(bingo=True, at=EVENING)
    world, hall = outside.world, await Hall.open(outside.world)
    await hall.start()
    async with AsyncExitStack() as held:
        await held.enter_async_context(world.holding(halls.lock(hall.id)))
        async with outside.working():
            await world.until_blocked(1, "take_locks")
            assert await world.owner.fetchval("SELECT count(*) FROM beacon_waits") == 1
            await held.aclose()
            await world.until("SELECT NOT EXISTS (SELECT FROM beacon_waits)")


async def test_a_big_game_that_is_voided_while_it_waits_is_refunded_and_has_a_record(new_witnessed):
    outside = await new_witnessed(bingo=True, at=EVENING)
    hall = await Hall.open(outside.world)
    await hall.start()
    await hall.supervisor.post(f"{hall.path}/void", reason="The witness is away")
    await outside.bring_entropy()
    header = await check(outside, hall.game_id)
    assert (header["format"], header["status"], header["seal"]["entropy"]) == (2, "void", "00" * 32)
    assert (await hall.balances(), await outside.look()) == ([10_000] * 2, [])


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"witness_url": "http://127.0.0.1"}, "--witness-key and --beacon-url too"),
        ({"beacon_url": "http://127.0.0.1"}, "--witness-url and --witness-key too"),
        ({"demo_witness": True}, "needs --demo"),
    ],
)
def test_half_of_the_settings_are_refused(given, cause):
    with pytest.raises(Refusal, match=cause):
        witness_settings.given(Settings(**given))
