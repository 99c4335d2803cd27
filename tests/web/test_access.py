"""Every route in the OpenAPI document, against every kind of caller. A new route must be added to the table."""

import re

import pytest
from fastapi import FastAPI

from fairhall.web import access
from tests.support.starship import Play, played
from tests.support.world import PIN, override, refusal

STAFF = {"cashier", "supervisor", "caller", "clerk", "payout-officer", "administrator", "auditor"}
ANYONE = STAFF | {"terminal", "player", "nobody"}
COUNTER = {"cashier", "supervisor"}
ADMIN = {"administrator"}

CALLERS = [
    (
        ANYONE,
        [
            "GET /setup",
            "POST /setup",
            "POST /staff-session",
            "POST /device-session",
            "GET /demo",
            "GET /public-key",
            "GET /rounds/{round_id}/record",
        ],
    ),
    (STAFF, ["GET /staff-session", "PUT /staff-session/password", "DELETE /staff-session"]),
    ({"terminal"}, ["GET /device-session", "POST /player-session"]),
    (
        {"player"},
        [
            "GET /player-session",
            "PUT /player-session/activity",
            "DELETE /player-session",
            "GET /starship",
            "GET /starship/games",
            "POST /starship/games",
        ],
    ),
    (
        {"player"},
        [f"POST /starship/games/{{game_id}}/{step}" for step in ("exchanges", "start", "calls", "marks")],
    ),
    (COUNTER, ["GET /till", "GET /accounts", "POST /accounts"]),
    (
        COUNTER,
        [
            f"POST /accounts/{act}"
            for act in (
                "lookups",
                "statements",
                "top-ups",
                "cash-outs",
                "closures",
                "slip-replacements",
                "pin-resets",
            )
        ],
    ),
    (COUNTER | {"player"}, ["GET /answers/{key}", "PUT /answers/{key}/printed"]),
    (ADMIN | {"auditor"}, ["GET /venues", "GET /staff", "GET /devices", "GET /games"]),
    (
        ADMIN,
        ["POST /venues", "POST /staff", "PUT /staff/{staff_id}/standing", "PUT /staff/{staff_id}/password"],
    ),
    (ADMIN, ["POST /devices", "POST /devices/{device_id}/codes", "DELETE /devices/{device_id}"]),
    (
        ADMIN,
        [
            "PUT /games/{game}/switch",
            "PUT /games/{game}/venues/{venue_id}",
            "DELETE /games/{game}/venues/{venue_id}",
        ],
    ),
]
ALLOWED = {route: callers for callers, routes in CALLERS for route in routes}

MOVES_MONEY = {
    "POST /accounts",
    *(
        f"POST /accounts/{act}"
        for act in ("top-ups", "cash-outs", "closures", "slip-replacements", "pin-resets")
    ),
    *(f"POST /starship/games/{{game_id}}/{step}" for step in ("start", "calls")),
}


async def documented(world):
    paths = (await world.http.get("/openapi.json")).json()["paths"]
    return {
        f"{verb.upper()} {path.removeprefix('/api/v1')}": about
        for path in paths
        for verb, about in paths[path].items()
    }


async def one_of_each(world):
    admin, password = await world.staff("admin"), "a long password"
    places = {"hall": await world.venue_id()}
    for kind in ("retailer", "payout-office"):
        places[kind] = (await admin.post("/venues", kind=kind, name=f"Test {kind}"))["id"]
    kinds = {"clerk": "retailer", "payout-officer": "payout-office", "administrator": None, "auditor": None}
    callers = {
        "nobody": world.caller(),
        "terminal": world.terminal(),
        "player": await world.seat(await world.account()),
    }
    for role in STAFF:
        venue_id = places.get(kinds.get(role, "hall"))
        await admin.post(
            "/staff", username=f"test-{role}", name=role, password=password, role=role, venue_id=venue_id
        )
        callers[role] = await world.staff(f"test-{role}", password)
    return callers


async def test_every_route_lets_in_its_own_callers_and_nobody_else(world):
    assert set(await documented(world)) == set(ALLOWED)
    callers = await one_of_each(world)
    pairs = [(route, who) for route in ALLOWED for who in ANYONE]
    for route, who in sorted(
        pairs,
        key=lambda pair: pair[1] in ALLOWED[pair[0]] and pair[0].endswith("-session") and "DELETE" in pair[0],
    ):
        verb, path = route.split()
        response = await callers[who].send(verb, re.sub(r"\{\w+\}", "999999999", path), {})
        if who in ALLOWED[route]:
            assert response.status_code not in (401, 403), (route, who)
        else:
            assert refusal(response) == ((401, "no-token") if who == "nobody" else (403, "not-allowed")), (
                route,
                who,
            )


async def test_every_guarded_route_refuses_a_made_up_token(world):
    for route in (route for route, callers in ALLOWED.items() if callers != ANYONE):
        verb, path = route.split()
        for token in ("staff_guess", "device_guess", "player_guess"):
            assert (
                await world.caller(token).send(verb, re.sub(r"\{\w+\}", "999999999", path), {})
            ).status_code == 401


async def test_every_route_that_moves_money_demands_a_retry_key(world):
    keyed = {
        route
        for route, about in (await documented(world)).items()
        if any(part["name"] == "Idempotency-Key" and part["required"] for part in about.get("parameters", []))
    }
    assert keyed == MOVES_MONEY


async def test_every_account_route_refuses_another_halls_staff_and_terminals(world):
    account, stranger = await world.account(), await world.staff("summit-cashier")
    second = override("summit-supervisor")
    bodies = {
        "lookups": {},
        "statements": {},
        "top-ups": {"pin": PIN, "amount_cents": 100},
        "cash-outs": {"pin": PIN, "amount_cents": 100},
        "closures": {"pin": PIN},
        "slip-replacements": {"pin": PIN, **second},
        "pin-resets": {"new_pin": "9999", **second},
    }
    assert {f"POST /accounts/{act}" for act in bodies} == {
        route for route in ALLOWED if "/accounts/" in route
    }
    for reference in (account.number, account.slip["control_number"]):
        for act, body in bodies.items():
            assert await stranger.refused(f"/accounts/{act}", account=reference, **body) == (
                404,
                "unknown-account",
            )
        assert await world.terminal("summit").refused("/player-session", account=reference, pin=PIN) == (
            403,
            "wrong-pin",
        )
    assert (await stranger.get("/accounts"))["items"] == []
    assert [one["number"] for one in (await account.cashier.get("/accounts"))["items"]] == [account.number]


async def test_every_game_route_refuses_another_account(world):
    player = await world.seat(await world.account())
    await played(world, player)
    play = await Play.choose(world, player)
    stranger = await world.seat(await world.account(), number=2)
    bodies = {
        "exchanges": {"serials": [1]},
        "start": await play.start_body(),
        "calls": {"call": 1},
        "marks": {"call": 1},
    }
    assert {f"POST /starship/games/{{game_id}}/{step}" for step in bodies} == {
        r for r in ALLOWED if "{game_id}" in r
    }
    for step, body in bodies.items():
        assert await stranger.refused(f"{play.path}/{step}", **body) == (404, "unknown-game")
    assert ((await stranger.get("/starship"))["game"], await stranger.get("/starship/games")) == (None, [])


def test_a_route_that_names_no_callers_stops_the_server_from_starting():
    app = FastAPI()
    app.get("/api/v1/forgotten")(lambda: None)
    with pytest.raises(RuntimeError, match="forgotten does not say who may call it"):
        access.deny_by_default(app, "/api/v1")
