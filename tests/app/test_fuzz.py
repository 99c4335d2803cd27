"""No request gets a 5xx. `make fuzz` runs this for longer."""

import os
import sys
import traceback
from dataclasses import replace
from random import Random

import schemathesis

from fairhall._internal.office.reports import REPORTS
from fairhall._internal.rounds.catalogue import GAMES
from fairhall._internal.staff.credentials import DEMO_PASSWORD
from fairhall._internal.store import alerts
from tests.http.test_access import ALLOWED, ANYONE, one_of_each
from tests.support import fuzz
from tests.support.games.big import Hall
from tests.support.games.holdem import ADULT, ID, OPENING, buy, make_draw, paper, raising, voucher
from tests.support.games.starship import Play, played
from tests.support.office import balance_tills, shares
from tests.support.world import PIN, override

EXAMPLES, SEED = int(os.environ.get("FUZZ_EXAMPLES", 0)), int(os.environ.get("FUZZ_SEED", 1))

SHEET = {"name": "Fuzz Hall", "kind": "hall", "time zone": "UTC", "day starts": "4:00", "games": "big"}

SHEETS = {
    "staff": {"username": "imported", "name": "A Name", "role": "cashier", "venue": "Summit Hall"},
    "devices": {"venue": "Summit Hall", "kind": "terminal", "name": "A Name"},
}

# These need what the routes before them do, or end what those need. They come last, and in this order.
LATE = (
    *(
        "/start",
        "/calls",
        "/marks",
        "/pace",
        "spoken",
        "}/hold",
        "/void",
        "/form",
        "/decision",
        "/payment",
        "/end",
    ),
    *("/stops", "/switch", "/count", "}/reason", "/sign-off", "/closes", "/limits", "exclusion"),
    *("POST /player-session", "replacements", "pin-resets", "closures", "DELETE /player"),
    *("/devices/", "/staff/", "/staff-session", "/retirement", "DELETE /staff-session"),
)


async def test_no_request_to_any_route_is_a_fault(new_world):
    world = await new_world(bingo=True, at=OPENING, idle_seconds=3600)
    callers, known, by_path = await furnish(world)
    schema = schemathesis.openapi.from_dict((await world.http.get("/openapi.json")).json())
    random, faults, sent, entered = Random(SEED), {}, 0, set()
    for route in sorted(ALLOWED, key=turn):
        method, path = route.split()
        operation = schema[f"/api/v1{path}"][method]
        roles = ["nobody"] if ALLOWED[route] == ANYONE else sorted(ALLOWED[route])
        real = known | {k: v for part, more in by_path.items() if part in path for k, v in more.items()}
        for request in requests(operation, real, random):
            sent += 1
            token = real.get("own token") or callers[random.choice(roles)].token
            headers = {"Idempotency-Key": f"fuzzing-{sent}", "Content-Type": "application/json"}
            headers |= {"Authorization": f"Bearer {token}"} if token else {}
            try:
                response = await world.http.request(
                    method, request.url(operation.path), content=request.content, headers=headers
                )
            except Exception as error:
                faults.setdefault((route, repr(error)[:60]), f"{request!a:.600}\n{place_of(error)}")
                continue
            if response.status_code >= 500:
                faults.setdefault((route, response.text), ascii(request))
            elif response.status_code == 429:
                await world.owner.execute("DELETE FROM wrong_tries")
            elif response.is_success:
                entered.add(route)
    sys.stderr.write(
        f"{sent:,} requests. {len(entered)} of {len(ALLOWED)} routes answered one with success.\n"
    )
    assert not faults, "\n".join(f"{name}: {request}" for name, request in faults.items())
    assert len(entered) > len(ALLOWED) / 2, "Most requests are being turned away at the door."


def requests(operation, known, random):
    right = fuzz.generated(operation, "positive", EXAMPLES or 1, SEED)
    wrong = fuzz.generated(operation, "negative", EXAMPLES, SEED) if EXAMPLES else []
    real = [fuzz.made_real(request, known, random, 1) for request in right]
    if "/reports/" in operation.path:
        real = [replace(request, path={"name": name}) for request in real for name in REPORTS]
    if is_a_sheet := "/import" in operation.path:
        real = [fuzz.Request({}, {}, SHEETS.get(operation.path.split("/")[3], SHEET))]
    hostile = [changed for request in real[:20] for changed in fuzz.made_hostile(request)]
    chosen = random.sample(hostile, min(len(hostile), 8 * EXAMPLES or 3))
    chosen += real * (
        1 if EXAMPLES else 3
    )  # Each goes as a caller chosen by chance, who may be of another venue.
    yield from map(fuzz.as_sheet, chosen) if is_a_sheet else chosen
    yield from (
        fuzz.made_real(request, known, random, 0.7) for request in (right + wrong if EXAMPLES else ())
    )


def turn(route):
    late = max((place for place, part in enumerate(LATE, 2) if part in route), default=1)
    return 0 if route.startswith("GET") else late, route


def place_of(error):
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "/fairhall/" in frame.filename]
    return "".join(traceback.format_list(frames[-2:]))


async def furnish(world):
    """Callers of each kind, games in hand, and a real value for each field's name: everywhere, and by path."""
    await world.catch_up()
    callers = await one_of_each(world)
    clerk = callers["clerk"]
    [winner] = await buy(clerk)
    [winner] = (await clerk.post("/holdem/raises", **raising(winner, 1000), **ADULT))["tickets"]
    await make_draw(world)
    [ticket] = await buy(clerk, first_draw=2)
    holdem_work = await world.owner.fetch("SELECT * FROM due_work WHERE game = 'holdem'")
    hall = await Hall.open(world)
    await world.owner.executemany("INSERT INTO due_work VALUES ($1, $2, $3, $4)", holdem_work)
    account, callers["player"] = hall.accounts[0], hall.players[0]
    ended = await played(world, callers["player"])
    await hall.plan([{}, {}])
    await hall.open_sales()
    serials, _ = await hall.buy(0), await hall.buy(1)
    choosing, starting = [await Play.choose(world, player) for player in hall.players]
    start = {"game_id": starting.game["id"], "own token": starting.player.token, "call": 1}
    start |= await starting.start_body()
    await world.write(alerts.raise_alert, "test", "", "For a test.")
    await callers["payout-officer"].post("/claims", **paper(winner), identity=ID)
    await buy(await world.staff("corner-clerk"), first_draw=2)
    await balance_tills(world, "corner-supervisor")
    await callers["administrator"].post("/venues/4/closes", business_day="2026-06-01")
    await callers["administrator"].post("/invoice-runs", part_periods=True)
    by_path = {
        "/invoices": {"amount_cents": 1, "paid_on": "2026-06-01", "statement": None},
        "/big/sessions": {"cards": 3, "total_cents": 300},
        "/plans": {"games": [{"kind": None, "intermission_minutes": 5}]},
        "/splits": {"shares": shares(hall=4000, lions=6000)},
        "/printed-codes": {"device_ids": [1]},
        "/invoice-runs": {"first_day": None},
        "/account-codes": {"codes": {"bank": "1000"}},
        "/starship/games": {"game_id": choosing.game["id"], "serials": choosing.serials[:1]}
        | {"pattern": "block-of-4", "price_cents": 25, "cards": 4},
        **{f"/starship/games/{{game_id}}/{step}": start for step in ("start", "calls", "marks")},
        "/big/games": {"game_id": hall.game_id, "serials": serials[:1], "call": 0},
        "/big/games/{game_id}/cards": {"cards": 3, "total_cents": 150},
        "/holdem/sales": {"first_draw": 2, "hands": 1, "draws": 1, "price_cents": 200},
        "/holdem/raises": raising(ticket, 400),
        "/vouchers": {"control_number": (await voucher(world))["voucher"]},
        "/closes": {"business_day": "2026-06-01"},
        "/web-": {"username": "fuzzer"},
        "/changes/logins": {"username": "recruit", "role": "cashier"},
        "/staff-session": {"username": "second-admin"},
    }
    for game in GAMES:
        current = await callers["administrator"].get(f"/{game}/terms")
        by_path[f"/{game}/terms"] = {"version": current["version"], "terms": current["terms"]}
    ids = (
        "account",
        "till",
        "change",
        "stop",
        "approval",
        "alert",
        "transaction",
        "staff",
        "device",
        "payout",
        "session",
        "payment",
    )
    known = {
        **{f"{name}_id": 1 for name in ids},
        **dict.fromkeys(("serial", "number", "draw", "game_number"), 1),
        **dict.fromkeys(("account", "query"), account.number),
        **dict.fromkeys(("pin", "new_pin"), PIN),
        **dict.fromkeys(("password", "new_password"), DEMO_PASSWORD),
        **dict.fromkeys(("from", "to", "first_day", "last_day"), "2026-06-01"),
        **override(),
        **paper(winner),
        **ADULT,
        "approved": True,
        "amount_cents": 500,
        "round_id": ended.game["id"],
        "venue_id": hall.id,
        "game": "holdem",
        "name": "A Name",
        "born_on": "1990-05-17",
        "time_zone": "America/Vancouver",
        "day_starts_at": "04:00",
    }
    return callers, known, by_path
