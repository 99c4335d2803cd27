"""Every route in the OpenAPI document, against every kind of caller. A new route must be added to the table."""

import re

import pytest
from fastapi import FastAPI

from fairhall.web import access
from tests.support.holdem import web_player
from tests.support.starship import Play, played
from tests.support.world import PIN, override, refusal

HALL = {"cashier", "supervisor at hall"}
RETAILER = {"clerk", "supervisor at retailer"}
PAYERS = RETAILER | {"payout-officer", "supervisor at payout-office"}
COUNTERS = HALL | PAYERS
CONSOLE = {"caller", "supervisor at hall"}
ADMIN = {"administrator"}
STAFF = COUNTERS | ADMIN | {"caller", "auditor"}
DEVICES = {"terminal", "kiosk", "customer-display", "hall-display"}
PLAYERS = {"player", "web player"}
ANYONE = STAFF | DEVICES | PLAYERS | {"nobody"}

# Each line is one set of callers, and then the routes that are theirs alone.
CALLERS = [
    (
        ANYONE,
        "GET /setup, POST /setup, POST /staff-session, POST /device-session, GET /demo, GET /public-key",
    ),
    (ANYONE, "POST /web-players, POST /web-session, GET /rounds/{round_id}/record"),
    (ANYONE, "GET /rounds/{round_id}/wagers/{serial}"),
    (RETAILER | {"kiosk", "player"}, "POST /qr-codes"),
    (ANYONE, "GET /holdem, GET /holdem/draws, GET /holdem/draws/{number}, POST /holdem/checks"),
    (STAFF, "GET /staff-session, PUT /staff-session/password, DELETE /staff-session"),
    (DEVICES, "GET /device-session"),
    ({"terminal"}, "POST /player-session"),
    ({"kiosk"}, "POST /vouchers/lookups"),
    (PLAYERS, "GET /player-session, GET /player-session/statement, PUT /player-session/activity"),
    (PLAYERS, "DELETE /player-session"),
    ({"player"}, "GET /starship, GET /starship/games, POST /starship/games"),
    ({"player"}, "POST /starship/games/{game_id}/exchanges, POST /starship/games/{game_id}/start"),
    ({"player"}, "POST /starship/games/{game_id}/calls, POST /starship/games/{game_id}/marks"),
    ({"player"}, "GET /big/games, POST /big/games/{game_id}/cards, POST /big/games/{game_id}/exchanges"),
    ({"player"}, "POST /big/games/{game_id}/refunds, POST /big/games/{game_id}/marks"),
    ({"terminal"}, "PUT /big/heard"),
    (CONSOLE | {"player", "hall-display"}, "GET /big"),
    (CONSOLE, "POST /big/games, POST /big/games/{game_id}/start, POST /big/games/{game_id}/void"),
    (CONSOLE, "PUT /big/games/{game_id}/pace, PUT /big/games/{game_id}/hold"),
    (CONSOLE, "GET /big/games/{game_id}/players, POST /big/games/{game_id}/spoken-claims"),
    ({"supervisor at hall"}, "PUT /big/programme, POST /big/disputes"),
    (HALL, "POST /big/jackpots/lookups, POST /big/jackpots/{jackpot_id}/slips"),
    (PAYERS - RETAILER, "POST /big/jackpots/checks, POST /big/jackpots/claims"),
    (ADMIN | {"auditor"}, "GET /big/terms"),
    (ADMIN, "PUT /big/terms"),
    ({"web player"}, "GET /holdem/tickets"),
    (RETAILER | {"kiosk", "web player"}, "POST /holdem/sales, POST /holdem/raises"),
    (RETAILER | {"kiosk"}, "POST /holdem/unprinted"),
    (RETAILER, "POST /vouchers"),
    (
        PAYERS,
        "POST /holdem/counter-checks, POST /holdem/claims, GET /holdem/unprinted, POST /holdem/unprinted/claims",
    ),
    (HALL, "GET /accounts, POST /accounts, POST /accounts/slip-replacements"),
    (COUNTERS, "GET /till, GET /till/shift, POST /accounts/lookups, POST /accounts/statements"),
    (
        COUNTERS,
        "POST /accounts/top-ups, POST /accounts/cash-outs, POST /accounts/closures, POST /accounts/pin-resets",
    ),
    (COUNTERS, "POST /approvals, GET /approvals/{approval_id}"),
    (COUNTERS | ADMIN, "GET /approvals, PUT /approvals/{approval_id}/decision"),
    (COUNTERS | PLAYERS | {"kiosk"}, "POST /answers/{key}, PUT /answers/{key}/printed"),
    (ADMIN | {"auditor"}, "GET /venues, GET /staff, GET /devices, GET /games"),
    (ADMIN, "POST /venues, POST /staff, PUT /staff/{staff_id}/standing, PUT /staff/{staff_id}/password"),
    (ADMIN, "POST /devices, POST /devices/{device_id}/codes, DELETE /devices/{device_id}"),
    (
        ADMIN,
        "PUT /games/{game}/switch, PUT /games/{game}/venues/{venue_id}, DELETE /games/{game}/venues/{venue_id}",
    ),
]
ALLOWED = {route: callers for callers, routes in CALLERS for route in routes.split(", ")}

MOVES_MONEY = {
    "POST /accounts",
    "POST /vouchers",
    *(f"POST /big/games/{{game_id}}/{act}" for act in ("cards", "refunds")),
    *(f"POST /big/jackpots/{act}" for act in ("{jackpot_id}/slips", "claims")),
    *(
        f"POST /accounts/{act}"
        for act in ("top-ups", "cash-outs", "closures", "slip-replacements", "pin-resets")
    ),
    *(f"POST /starship/games/{{game_id}}/{step}" for step in ("start", "calls")),
    *(f"POST /holdem/{act}" for act in ("sales", "raises", "claims", "unprinted/claims")),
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
    places = dict(await world.owner.fetch("SELECT kind, min(id) FROM venues GROUP BY kind"))
    usual = {"cashier": "hall", "caller": "hall", "clerk": "retailer", "payout-officer": "payout-office"}
    callers = {
        "nobody": world.caller(),
        "terminal": world.terminal(),
        "kiosk": world.terminal("anchor", 1),
        "customer-display": world.terminal("anchor", 2),
        "hall-display": world.terminal(number=4),
        "player": await world.seat(await world.account()),
        "web player": (await web_player(world, 0)).caller,
    }
    for who in STAFF:
        role, _, kind = who.partition(" at ")
        username, venue_id = f"test-{role}-{kind}", places.get(kind or usual.get(role))
        await admin.post(
            "/staff", username=username, name=who, password=password, role=role, venue_id=venue_id
        )
        callers[who] = await world.staff(username, password)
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
        r for r in ALLOWED if "starship/games/{game_id}" in r
    }
    for step, body in bodies.items():
        assert await stranger.refused(f"{play.path}/{step}", **body) == (404, "unknown-game")
    assert ((await stranger.get("/starship"))["game"], await stranger.get("/starship/games")) == (None, [])


def test_a_route_that_names_no_callers_stops_the_server_from_starting():
    app = FastAPI()
    app.get("/api/v1/forgotten")(lambda: None)
    with pytest.raises(RuntimeError, match="forgotten does not say who may call it"):
        access.deny_by_default(app, "/api/v1")
