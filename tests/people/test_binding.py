"""An exclusion binds a person, and so every account for which their ID has been shown."""

import re

import pytest

from tests.support.games.holdem import ADULT, PASSWORD, slip, web_player
from tests.support.games.starship import Play
from tests.support.logins import WHY, approve
from tests.support.people import BORN, decide_doubt, enrol, fund, identity, sell_some, winners_among
from tests.support.world import PIN, Account, ok, override

OPEN = {"amount_cents": 2000, "pin": PIN, **ADULT}
CHOICE = {"pattern": "block-of-4", "price_cents": 25, "cards": 4}


@pytest.fixture
def world(world_at_opening):
    return world_at_opening


@pytest.fixture
async def cashier(world):
    return await world.staff("harbour-cashier")


async def opened(cashier, shown):
    return Account(await cashier.post("/accounts", **OPEN, identity=shown), cashier)


async def is_bound(account):
    return (await account.cashier.post("/accounts/protection", account=account.number))[
        "excluded_until"
    ] is not None


async def top_up(account, shown=None):
    body = account.login | {"amount_cents": 100, "identity": shown}
    answer = await account.cashier.send("POST", "/accounts/top-ups", body)
    return "taken" if answer.is_success else answer.json()["code"]


@pytest.mark.parametrize("how", ["enrolled", "imported"])
async def test_an_entry_stops_a_hall_account_that_was_opened_with_id_and_lets_its_balance_out(
    world, cashier, how
):
    account, other = await opened(cashier, identity()), await opened(cashier, identity("Other Person", "ZZ9"))
    player = await world.seat(account)
    play = await (await Play.choose(world, player)).start()
    if how == "enrolled":
        await enrol(cashier)
    else:
        sheet = f"name,dob,until,kind\nTest Person,{BORN},2030-03-04,barred\n"
        ok(await (await world.staff("admin")).upload("/exclusions/imports", sheet))
    await play.finish()
    assert await player.refused("/starship/games", **CHOICE) == (409, "self-excluded")
    assert (await top_up(account), await top_up(other)) == ("excluded", "taken")
    await cashier.post("/accounts/cash-outs", **account.login, amount_cents=None)


@pytest.mark.parametrize("is_enrolled_first", [True, False])
@pytest.mark.parametrize("act", ["cash-outs", "slip-replacements", "pin-resets", "restorations"])
async def test_an_id_binds_whatever_it_was_shown_for(world, cashier, act, is_enrolled_first):
    account = await world.account()
    body = {
        "cash-outs": account.login | {"amount_cents": 100},
        "pin-resets": override() | {"account": account.number, "new_pin": PIN},
    }.get(act, account.login | override())
    if is_enrolled_first:
        await enrol(cashier)
    answer = await cashier.send("POST", f"/accounts/{act}", body | {"identity": identity()})
    assert answer.is_success or answer.json()["code"] == "nothing-lapsed"
    assert await is_bound(account) == is_enrolled_first
    await enrol(cashier)
    assert await is_bound(account)


async def test_a_web_player_who_excludes_themselves_goes_on_the_register_and_is_kept_out_of_a_hall(
    world, cashier
):
    player, earlier = await web_player(world, name="Test Person"), await opened(cashier, identity())
    until = (await player.caller.put("/player-session/exclusion", days=1095))["excluded_until"]
    assert await cashier.refused("/accounts", **OPEN, identity=identity()) == (409, "excluded")
    assert await is_bound(earlier)
    await player.caller.put("/player-session/exclusion", days=7)
    [entry] = await (await world.staff("admin")).items("/exclusions")
    assert (entry["kind"], entry["person"]["name"], entry["ends_at"]) == ("voluntary", "Test Person", until)


async def test_a_hall_player_goes_on_the_register_even_if_their_id_is_seen_only_afterwards(world, cashier):
    account, player = await world.account(), await web_player(world, name="Test Person")
    await (await world.seat(account)).put("/player-session/exclusion", days=30)
    await player.caller.post("/holdem/sales", **slip())
    await cashier.post("/accounts/closures", **account.login, identity=identity())
    assert await player.caller.refused("/holdem/sales", **slip()) == (409, "self-excluded")


async def test_a_friend_who_showed_id_later_is_not_put_on_the_register(world, cashier):
    account = await opened(cashier, identity())
    cash_out = account.login | {"amount_cents": 100}
    await cashier.post("/accounts/cash-outs", **cash_out, identity=identity("Other Person", "ZZ9"))
    await (await world.seat(account)).put("/player-session/exclusion", days=30)
    await cashier.post("/accounts/cash-outs", **cash_out, identity=identity("Third Sample", "ZZ8"))
    assert [one["person"]["name"] for one in await (await world.staff("admin")).items("/exclusions")] == [
        "Test Person"
    ]


@pytest.mark.parametrize(
    ("shown", "outcome"),
    [
        (identity("Test McExample"), "excluded"),
        (identity("Other Married", "ab 123-456"), "excluded"),
        (identity("Test MacExample", born_on="1990-05-18"), "excluded"),
        (identity("Other Married", born_on="1970-01-01"), "name-in-doubt"),
        (identity("Test McExample", "ZZ9"), "name-in-doubt"),
        (identity("Other Married", "ZZ9"), "taken"),
    ],
)
async def test_the_same_document_number_is_the_same_person_whatever_the_name(world, cashier, shown, outcome):
    earlier = await opened(cashier, shown)
    await enrol(cashier, "Test MacExample", number="AB123456")
    assert await is_bound(earlier) == (outcome == "excluded")
    assert await top_up(await world.account(), shown) == outcome


async def test_a_document_leads_to_an_entry_that_has_only_the_name_that_it_was_once_shown_with(
    world, cashier
):
    first, married = await opened(cashier, identity()), await opened(cashier, identity("Test Married"))
    await cashier.post("/accounts/closures", **first.login)
    await enrol(cashier)
    assert await is_bound(married)
    assert await cashier.refused("/accounts", **OPEN, identity=identity("Other Name")) == (409, "excluded")


async def test_a_filler_for_a_number_joins_nobody(cashier):
    await enrol(cashier, number="N/A")
    await opened(cashier, identity("Other Person", "n/a"))


async def test_a_decision_binds_at_once_and_leaving_out_the_id_is_no_way_round_it(world, cashier):
    await enrol(cashier, "Test MacExample")
    account, near = await world.account(), identity("Test McExample")
    assert [await top_up(account, near), await top_up(account)] == ["name-in-doubt"] * 2
    doubt = await decide_doubt(await world.staff("harbour-supervisor"), True)
    assert await is_bound(account) and await top_up(account) == "excluded"
    await (await world.staff("admin")).put(
        f"/name-doubts/{doubt['id']}/decision", same_person=False, note="A twin"
    )
    assert not await is_bound(account) and await top_up(account) == "taken"


async def test_a_waiting_doubt_stays_with_its_supervisor_when_the_entry_binds_another_account(world, cashier):
    await web_player(world, name="Test Middle Person")
    await enrol(cashier)
    assert await top_up(await world.account(), identity()) == "excluded"
    await decide_doubt(await world.staff("harbour-supervisor"), False)


async def test_lifting_a_bar_frees_a_hall_account(world, cashier):
    account, admin = await opened(cashier, identity()), await world.staff("admin")
    [bar] = await enrol(admin, kind="barred", days=None)
    await approve(
        await world.staff("second-admin"), await admin.post("/changes/lifted-bars", entry=bar["id"], **WHY)
    )
    assert await top_up(account) == "taken"


@pytest.mark.parametrize("is_enrolled_first", [True, False])
async def test_an_id_and_an_entry_that_race_do_not_miss_each_other(world, cashier, is_enrolled_first):
    account, clerk = await world.account(), await world.staff("anchor-clerk")
    requests = [
        clerk.send(
            "POST", "/exclusions", {"name": "Test Person", "born_on": BORN, "kind": "voluntary", "days": 7}
        ),
        cashier.send(
            "POST", "/accounts/cash-outs", account.login | {"amount_cents": 100, "identity": identity()}
        ),
    ]
    raced = await world.race(
        *requests[:: 1 if is_enrolled_first else -1], at="LOCK exclusions, shown_ids IN SHARE MODE"
    )
    assert all(map(ok, raced)) and await is_bound(account)


@pytest.mark.parametrize("is_enrolled_first", [True, False])
async def test_registering_on_the_web_says_nothing_of_the_register_until_a_counter_has_seen_id(
    world, cashier, is_enrolled_first
):
    if is_enrolled_first:
        await enrol(cashier)
    players = [await web_player(world, 0, name) for name in ("Test Person", "Other Person")]
    await enrol(cashier)

    async def seen_by(player):
        session, data = (
            await player.caller.get("/player-session"),
            await player.caller.get("/player-session/data"),
        )
        history = [event["kind"] for event in data["accounts"][0]["history"]]
        return session["excluded_until"], history, await player.caller.refused("/holdem/sales", **slip())

    assert await seen_by(players[0]) == await seen_by(players[1])
    assert [await fund(await world.staff("anchor-clerk"), one) for one in players] == ["excluded", "taken"]


@pytest.mark.parametrize(
    ("born_on", "answer"),
    [
        ("2012-01-01", (409, "under-age")),
        ("2007-06-02", (409, "under-age")),
        ("2070-01-01", (422, "wrong-birth-date")),
        (None, (422, "malformed")),
    ],
)
async def test_an_id_has_an_adults_date_of_birth_wherever_it_is_shown(world, cashier, born_on, answer):
    account, shown = await world.account(), {"identity": identity(born_on=born_on)}
    assert await cashier.refused("/accounts", **OPEN, **shown) == answer
    for act in ("top-ups", "cash-outs"):
        assert await cashier.refused(f"/accounts/{act}", **account.login, amount_cents=100, **shown) == answer
    assert (
        await cashier.refused("/accounts/slip-replacements", **account.login, **override() | shown) == answer
    )
    [ticket, *_] = await winners_among(world, await sell_some(world, 1))
    officer = await world.staff("prize-payout-officer")
    assert await officer.refused("/claims", control_number=ticket["control_number"], **shown) == answer
    await opened(await world.staff("harbour-cashier"), identity(born_on="2007-06-01"))


async def test_the_register_takes_no_impossible_date_of_birth(cashier):
    person = {"name": "Test Person", "born_on": "2070-01-01"}
    assert await cashier.refused("/exclusions/checks", **person) == (422, "wrong-birth-date")
    assert await cashier.refused("/exclusions", **person, kind="voluntary", days=7) == (
        422,
        "wrong-birth-date",
    )


async def test_a_reset_that_is_refused_for_its_date_of_birth_is_refused_without_one_and_the_trail_keeps_no_id(
    world,
):
    player, clerk = await web_player(world, name="Test Person"), await world.staff("anchor-clerk")
    reset = {"account": player.number, "new_pin": PASSWORD} | override("anchor-supervisor")
    wrong = identity(number="XQ7", born_on="1991-01-01")
    assert await clerk.refused("/accounts/pin-resets", **reset | {"identity": wrong}) == (
        403,
        "wrong-identity",
    )
    del wrong["born_on"]
    assert await clerk.refused("/accounts/pin-resets", **reset | {"identity": wrong}) == (422, "malformed")
    assert not re.search("Passport|XQ7", await world.dump())


async def test_a_minors_id_is_refused_before_a_cash_out_that_is_too_large(world, cashier):
    asked = (await world.account(2000)).login | {"amount_cents": 5000}
    minor = identity(born_on="2012-01-01")
    assert await cashier.refused("/accounts/cash-outs", **asked, identity=minor) == (409, "under-age")
    assert await cashier.refused("/accounts/cash-outs", **asked, identity=identity()) == (409, "not-enough")
