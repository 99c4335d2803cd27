import asyncio
import json
import logging
import re
from dataclasses import replace
from urllib.parse import urlsplit

import httpx

from fairhall._internal.app import logs
from fairhall._internal.staff.credentials import DEMO_PASSWORD
from tests.support.games.holdem import PASSWORD, web_player
from tests.support.games.starship import Play, peek
from tests.support.servers.relay import relayed
from tests.support.servers.server import Server
from tests.support.world import refusal

PIN, WRONG_PIN = "73916482", "82640517"


async def test_a_node_outlives_faults_and_a_lost_database_and_logs_no_secret(world):
    async with relayed(world.database.url) as relay:
        flags = replace(world.database, url=relay.url).flags
        node = Server("--demo", *flags, log_requests=True)
        await asyncio.to_thread(node.start)
        try:
            async with httpx.AsyncClient(base_url=node.url, trust_env=False, timeout=30) as http:
                secrets = await play_through(replace(world, http=http), relay)
        finally:
            assert await asyncio.to_thread(node.stop) == 0
    lines = [json.loads(line) for line in node.log.splitlines()]
    assert any("sqlstate=P0001" in line.get("exception", "") for line in lines)
    assert any((line.get("route"), line.get("status")) == ("/api/v1/accounts", 500) for line in lines)
    assert "The database is back." in [line["message"] for line in lines]
    secrets += [
        urlsplit(world.database.url).password,
        json.loads(world.database.key_file.read_text())["secret"],
    ]
    assert [secret for secret in secrets if secret in node.log] == []


async def play_through(world, relay):
    cashier, opening = (
        await world.staff("harbour-cashier"),
        {"amount_cents": 2000, "pin": PIN, "age_confirmed": True},
    )
    slip = await cashier.post("/accounts", **opening)
    login = {"account": slip["control_number"], "pin": PIN}
    player = world.caller((await world.terminal().post("/player-session", **login))["token"])
    play, on_the_web = await (await Play.choose(world, player)).start(), await web_player(world)
    for pin, status in ((WRONG_PIN, 403), (WRONG_PIN * 20, 422)):
        assert (await world.terminal().refused("/player-session", **login | {"pin": pin}))[0] == status
    await cashier.send("GET", f"/{slip['control_number']}?pin={PIN}")

    await world.owner.execute(
        f"""CREATE FUNCTION quote() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN RAISE ''{PIN}'' USING DETAIL = ''{PIN}''; END';
            CREATE TRIGGER quote BEFORE INSERT ON slips EXECUTE FUNCTION quote()"""
    )
    assert await cashier.refused("/accounts", **opening) == (500, "fault")

    for lose in (relay.cut, lambda: setattr(relay, "state", "silent")):
        lose()
        away = await cashier.send("POST", "/accounts/top-ups", login | {"amount_cents": 100})
        assert (refusal(away), away.headers["retry-after"]) == ((503, "database-away"), "1")
        assert refusal(await world.http.get("/healthz")) == (503, "database-away")
        assert "fairhall_database_up 0.0" in (await world.http.get("/metrics")).text
        relay.cut()  # Or the test would sit out the timeout of an attempt to connect.
        relay.state = "open"
        while (await world.http.get("/healthz")).is_error:
            await asyncio.sleep(0.05)
        await player.get("/starship")
    seed = (await peek(world, play.game["id"])).round.seed
    numbers = [slip["control_number"], re.sub(r"\W", "", slip["control_number"])]
    tokens = [caller.token for caller in (cashier, player, on_the_web.caller, world.terminal())]
    return [PIN, WRONG_PIN, PASSWORD, DEMO_PASSWORD, seed.hex(), repr(seed)[2:30], *numbers, *tokens]


def test_neither_format_quotes_an_exception_or_a_librarys_arguments():
    try:
        try:
            raise ExceptionGroup(PIN, [KeyError(PIN)])
        except ExceptionGroup as group:
            raise ValueError(PIN) from group
    except ValueError as error:
        raised = (ValueError, error, error.__traceback__)
    for message in (f"Never retrieved\nfuture: <Task exception={PIN}>", f"In callback pay({PIN})", "Got %s"):
        for formatter in (logs._Json(), logs._Plain()):
            line = formatter.format(
                logging.LogRecord("asyncio", logging.ERROR, "", 0, message, (PIN,), raised)
            )
            assert PIN not in line and "KeyError" in line
