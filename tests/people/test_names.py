import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhall._internal.people.names import Match, compare
from tests.support.files import cases
from tests.support.holdem import OPENING, PASSWORD, web_player
from tests.support.people import BORN, decide_doubt, enrol, fund, identity, sell_some, winners_among
from tests.support.world import override

NAMES = cases("../inputs/names.jsonl")


@pytest.mark.parametrize(
    ("one", "other", "match"),
    [
        *((case["known"], case["given"], "same" if case["same"] else "different") for case in NAMES),
        ("Anne-Marie O'Sample", "OSAMPLE, ANNEMARIE", "same"),
        ("Test Person", "Te\u200bst  Person", "same"),
        ("Test P. Winner", "Test Q. Winner", "near"),
        ("Test Person", "Test Middle Person", "near"),
        ("Test Person", "T. Person", "near"),
        ("Test Person", "Test Person-Sample", "near"),
        ("Test Müster", "Test Muester", "near"),
        ("Test Sample", "Test Sampple", "near"),
        ("Test Person", "Test \u0420erson", "near"),
        ("Test Winner", "Winner", "different"),
        ("Test Winner", "T. W.", "different"),
        ("A. Person", "B. Person", "different"),
    ],
)
def test_two_names_are_the_same_near_or_different(one, other, match):
    assert compare(one, other) is Match(match)


@given(*[st.text("abeo é-'.", max_size=12)] * 2)
def test_the_order_of_the_two_names_never_matters(one, other):
    assert compare(one, other) is compare(other, one)


@pytest.mark.parametrize("case", NAMES, ids=[case["given"] for case in NAMES])
async def test_every_place_that_takes_a_name_compares_it_alike(new_world, case):
    world = await new_world()
    await world.run_to(OPENING)
    known, given, same = case["known"], case["given"], case["same"]
    clerk = await world.staff("anchor-clerk")
    first, second = await web_player(world, name=known), await web_player(world, 0, name=given)

    await clerk.post("/accounts/exclusions", **first.login, days=30)
    assert await fund(clerk, second) == ("self-excluded" if same else "taken")

    reset = (
        {"account": first.number, "new_pin": PASSWORD}
        | override("anchor-supervisor")
        | {"identity": identity(given)}
    )
    assert (await clerk.send("POST", "/accounts/pin-resets", reset)).is_success == same

    tickets = await sell_some(world, 1)
    await clerk.post(
        "/holdem/unprinted", control_numbers=[one["control_number"] for one in tickets], customer=known
    )
    [winner, *_] = await winners_among(world, tickets)
    claim = (
        {"draw": 1, "serial": winner["serial"]}
        | override("anchor-supervisor")
        | {"identity": identity(given)}
    )
    clerk = await world.staff("anchor-clerk")
    assert (await clerk.send("POST", "/holdem/unprinted/payments", claim)).is_success == same

    await enrol(clerk, known)
    again = {"username": "again", "password": PASSWORD, "name": given, "born_on": BORN}
    assert (await world.caller().send("POST", "/web-players", again)).is_success != same


@pytest.mark.parametrize(("same", "outcome"), [(True, "second-account"), (False, "taken")])
async def test_a_near_name_waits_for_a_supervisor_whose_decision_goes_on_the_trail(world, same, outcome):
    clerk, supervisor = await world.staff("anchor-clerk"), await world.staff("anchor-supervisor")
    await web_player(world, name="Test Person")
    near = await web_player(world, 0, name="Test Middle Person")
    assert [await fund(clerk, near), await fund(clerk, near)] == ["name-in-doubt"] * 2
    assert await (await world.staff("corner-supervisor")).items("/name-doubts") == []
    doubt = await decide_doubt(supervisor, same)
    assert (doubt["known_name"], doubt["given_name"]) == ("Test Person", "Test Middle Person")
    assert await fund(clerk, near) == outcome
    [details] = await world.owner.fetch("SELECT details FROM trail WHERE kind = 'name-decided'")
    assert "Saw both documents" in details[0] and "Person" not in details[0]
    other_way = await supervisor.send(
        "PUT", f"/name-doubts/{doubt['id']}/decision", {"same_person": not same, "note": "Oops"}
    )
    assert other_way.json()["code"] == "already-decided"


async def test_players_from_the_first_release_are_found_before_and_after_they_are_indexed(world):
    clerk = await world.staff("anchor-clerk")
    await web_player(world, name="Renée Échantillon")
    await world.owner.execute("UPDATE web_players SET born_digest = NULL")
    again = await web_player(world, 0, name="ECHANTILLON, RENEE")
    assert await fund(clerk, again) == "second-account"
    await world.catch_up()
    assert await world.owner.fetchval(
        "SELECT count(DISTINCT born_digest) = 1 AND count(born_digest) = 2 FROM web_players"
    )
    assert await fund(clerk, again) == "second-account"
