import pytest

from tests.support.games import holdem
from tests.support.games.starship import Play
from tests.support.office import report, second
from tests.support.world import ok, refusal

WHY = {"reason": "The board asked for it"}


async def decide(caller, change, approved=True):
    response = await caller.send("PUT", f"/changes/{change['id']}/decision", {"approved": approved})
    return ok(response)["state"] if response.is_success else refusal(response)[1]


async def test_new_terms_show_their_return_take_another_administrator_and_reach_only_later_draws(new_world):
    world = await new_world(at=holdem.OPENING)
    await world.catch_up()
    admin, other = await world.staff("admin"), await world.staff("second-admin")
    body = {"version": 1, "terms": {"interval_seconds": 60, "pool_rate": 7000}}
    effects = (await admin.post("/holdem/terms/previews", **body))["effects"]
    assert [(effect["old"], effect["new"]) for effect in effects] == [
        ("65.00%", "75.00%"),
        ("60.00% of sales", "70.00% of sales"),
    ]
    change, rival = [await admin.post("/holdem/terms/changes", **body, **WHY) for _ in range(2)]
    assert await decide(admin, change) == "same-person"
    assert await decide(await world.staff("anchor-supervisor"), change) == "wrong-second-person"
    assert (await admin.get("/holdem/terms"))["version"] == 1
    assert [await decide(other, one) for one in (change, change, rival)] == [
        "applied",
        "applied",
        "overtaken",
    ]
    assert [await decide(admin, rival, False), await decide(other, rival)] == ["withdrawn", "already-decided"]
    await holdem.make_draw(world)
    await holdem.buy(await world.staff("anchor-clerk"), first_draw=5, draws=2)
    assert [draw["pool_cents"] for draw in (await admin.get("/holdem"))["coming"][-2:]] == [120, 140]
    [event] = [row for row in await report(admin, "events") if row["event"] == "change-applied"]
    assert (event["who"], event["second"]) == (
        "Demo administrator (admin)",
        "Second administrator (second-admin)",
    )
    assert "65.00% → 75.00%" in event["details"]


async def test_a_starship_game_in_play_keeps_its_prizes_and_impossible_tables_are_refused(world):
    play = await (await Play.choose(world, await world.seat(await world.account()))).start(
        lambda end: [w.call for w in end.wins] == [19]
    )
    table = {"name": "block-of-4", "price_cents": 25, "tiers": [{"within_calls": 19, "prize_cents": 500}]}
    admin, unwinnable = await world.staff("admin"), table | {"tiers": [{"within_calls": 2, "prize_cents": 1}]}
    assert await admin.refused("/starship/terms/previews", version=1, terms={"tables": [unwinnable]}) == (
        422,
        "tier-calls",
    )
    assert "more than it takes" in (await world.set_terms("starship", tables=[table]))["warnings"][0]
    assert (await play.finish()).game["won_cents"] == 100
    assert [one["tiers"][0]["prize_cents"] for one in (await play.player.get("/starship"))["tables"]] == [500]


async def test_hours_take_a_second_person_once_a_venue_has_taken_money(world):
    admin, hours = await world.staff("admin"), [{"day": "mon", "opens": "10:00", "closes": "11:00"}]
    offer = {"game": "starship", "venue_id": await world.venue_id(), **WHY}
    assert (await admin.post("/changes/offers", **offer, hours=hours))["state"] == "applied"
    await world.account()
    change = await admin.post("/changes/offers", **offer)
    assert change["state"] == "waiting"
    assert await decide(await world.staff("summit-supervisor"), change) == "wrong-second-person"
    assert await decide(await world.staff("harbour-supervisor"), change) == "applied"


async def test_200_dollars_keyed_for_20_is_corrected_once_by_two_people(world):
    account = await world.account(1000)
    cashier, supervisor = account.cashier, await world.staff("harbour-supervisor")
    keyed = await cashier.post("/accounts/top-ups", **account.login, amount_cents=20_000)
    body = {"transaction_id": keyed["transaction_id"], "correct_cents": 2000}
    assert await cashier.refused("/changes/reversals", **body, **second("harbour-cashier")) == (
        403,
        "same-person",
    )
    assert await (await world.staff("summit-cashier")).refused("/changes/reversals", **body, **WHY) == (
        403,
        "other-venue",
    )
    change = await cashier.post("/changes/reversals", **body, **WHY)
    assert await account.balance() == 21_000
    assert await world.race(decide(supervisor, change), decide(await world.staff("admin"), change)) == [
        "applied",
        "already-decided",
    ]
    assert await account.statement() == [("deposit", 1000), ("deposit", 20_000), ("reversal", -18_000)]
    assert await world.till_cents("harbour-cashier") == (21_000, 18_000)


@pytest.mark.parametrize(("cents", "status", "balance"), [(503, 201, 1003), (-1500, 409, 500)])
async def test_an_adjustment_is_made_to_the_balance_as_it_is_then_and_holds_what_it_would_take(
    world, cents, status, balance
):
    account, supervisor = await world.account(), await world.staff("harbour-supervisor")
    found = await supervisor.post("/lookups", query=account.number)
    change = await supervisor.post(
        "/changes/adjustments", account_id=found["account_id"], amount_cents=cents, **WHY
    )
    cashed = await account.cashier.send("POST", "/accounts/cash-outs", account.login | {"amount_cents": 1500})
    assert cashed.status_code == status
    assert (await decide(await world.staff("admin"), change), await account.balance()) == ("applied", balance)


@pytest.mark.parametrize(
    ("game", "terms"),
    [
        ("big", {"part1_rate": 2000}),
        (
            "starship",
            {
                "tables": [
                    {
                        "name": "block-of-4",
                        "price_cents": 25,
                        "tiers": [{"within_calls": 19, "prize_cents": 200}],
                    }
                ]
            },
        ),
    ],
)
async def test_a_preview_shows_the_new_return_and_stores_nothing(world, game, terms):
    auditor = await world.staff("auditor")
    effects = (await auditor.post(f"/{game}/terms/previews", version=1, terms=terms))["effects"]
    assert any("%" in (one["new"] or "") and one["old"] != one["new"] for one in effects)
    assert ((await auditor.get(f"/{game}/terms"))["version"], await auditor.items("/changes")) == (1, [])
