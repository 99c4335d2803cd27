"""The exclusion register."""

import re

import pytest

from tests.support.games.holdem import ADULT, at, slip, web_player
from tests.support.logins import WHY, approve
from tests.support.office import approved_claim
from tests.support.people import BORN, alerts, decide_doubt, enrol, fund, identity, sell_some, winners_among
from tests.support.world import PIN, ok, refusal

CLEAN = "name,date of birth,until,kind\nRenée Échantillon,1980-02-01,2027-12-31,voluntary\n"
CLEAN += "Test Person,1975-11-23,2028-03-04,barred\n"


@pytest.fixture
def world(world_at_opening):
    return world_at_opening


async def send_sheet(world, text, step="imports"):
    headers = {"Authorization": f"Bearer {(await world.staff('admin')).token}", "Content-Type": "text/csv"}
    return await world.http.post(f"/api/v1/exclusions/{step}", content=text.encode(), headers=headers)


async def test_enrolling_stops_a_web_account_at_once_lets_its_balance_out_and_ends_with_its_term(world):
    player, clerk = await web_player(world, name="Test Person"), await world.staff("anchor-clerk")
    await enrol(await world.staff("harbour-cashier"), "PERSON, Test", days=7)
    assert await player.caller.refused("/holdem/sales", **slip()) == (409, "self-excluded")
    assert (await player.caller.get("/player-session"))["excluded_until"].startswith("2026-06-08")
    assert await fund(clerk, player) == "excluded"
    assert await world.owner.fetchval("SELECT count(*) FROM trail WHERE kind = 'exclusion-enforced'") == 1
    await clerk.post("/accounts/cash-outs", **player.login, amount_cents=None)
    await world.set_clock(at("20:00:06", "2026-06-08"))
    assert await fund(await world.staff("anchor-clerk"), player) == "taken"
    assert "Person" not in await world.dump()


async def test_a_hall_takes_no_deposit_from_someone_whose_id_is_on_the_register(world):
    cashier, known = await world.staff("harbour-cashier"), await world.account()
    await cashier.post("/accounts/top-ups", **known.login, amount_cents=100, identity=identity())
    await enrol(cashier)
    checked = [
        await cashier.post("/exclusions/checks", name=name, born_on=BORN)
        for name in ("TEST PERSON", "Test Parson", "Other Person")
    ]
    assert [[one["is_certain"] for one in found["items"]] for found in checked] == [[True], [False], []]
    opening = {"amount_cents": 500, "pin": PIN, **ADULT}
    assert await cashier.refused("/accounts", **opening, identity=identity()) == (409, "excluded")
    assert await cashier.refused("/accounts/top-ups", **known.login, amount_cents=100) == (409, "excluded")
    stranger = await world.account()
    top_up = stranger.login | {"amount_cents": 100}
    assert await cashier.refused("/accounts/top-ups", **top_up, identity=identity()) == (409, "excluded")
    assert await cashier.refused("/accounts/top-ups", **top_up) == (409, "excluded")
    await cashier.post("/accounts", **opening, identity=identity(number="ZZ9", born_on="1990-05-18"))


async def test_a_near_name_among_web_players_is_put_to_a_supervisor_at_enrolment(world):
    player = await web_player(world, name="Test Middle Person")
    await enrol(await world.staff("harbour-cashier"))
    await player.caller.post("/holdem/sales", **slip())
    doubt = await decide_doubt(await world.staff("harbour-supervisor"), True)
    assert await player.caller.refused("/holdem/sales", **slip()) == (409, "self-excluded")
    assert await fund(await world.staff("anchor-clerk"), player) == "excluded"
    await (await world.staff("admin")).put(
        f"/name-doubts/{doubt['id']}/decision", same_person=False, note="A twin"
    )
    assert await fund(await world.staff("anchor-clerk"), player) == "taken"


async def test_a_list_that_reaches_back_stops_a_claim_that_has_been_approved(world):
    [ticket, *_] = await winners_among(world, await sell_some(world, 1))
    officer = await world.staff("prize-payout-officer")
    await enrol(officer)
    claim = await approved_claim(world, ticket["control_number"], identity())
    assert (
        ok(await send_sheet(world, f"name,dob,from,until\nTest Person,{BORN},2025-01-01,2026-12-31\n"))[
            "added"
        ]
        == 1
    )
    assert await officer.refused(f"/claims/{claim}/payment") == (409, "excluded")


@pytest.mark.parametrize("is_enrolled_first", [True, False])
async def test_a_prize_is_refused_if_it_was_won_while_excluded_and_raises_an_alert_either_way(
    world, is_enrolled_first
):
    if is_enrolled_first:
        await enrol(await world.staff("anchor-clerk"))
    [ticket, *_] = await winners_among(world, await sell_some(world, 1))
    officer = await world.staff("prize-payout-officer")
    await enrol(officer, days=30)
    answer = await officer.send(
        "POST", "/claims", {"control_number": ticket["control_number"], "identity": identity()}
    )
    assert refusal(answer) == (409, "excluded") if is_enrolled_first else ok(answer)["state"] == "lodged"
    assert len(await alerts(world, "excluded-claimant")) == 1


async def test_a_decision_about_a_claimants_near_name_holds_for_that_id_alone(world):
    await enrol(await world.staff("anchor-clerk"))
    [ticket, *_] = await winners_among(world, await sell_some(world, 1))
    officer, claim = await world.staff("prize-payout-officer"), {"control_number": ticket["control_number"]}
    assert await officer.refused("/claims", **claim, identity=identity("Test Parson")) == (
        409,
        "name-in-doubt",
    )
    await decide_doubt(await world.staff("prize-supervisor"), False)
    assert await officer.refused("/claims", **claim, identity=identity("Test Parson", "ZZ9")) == (
        409,
        "name-in-doubt",
    )
    await officer.post("/claims", **claim, identity=identity("Test Parson"))


async def test_one_cyrillic_letter_puts_a_claimant_near_no_stranger(world):
    await enrol(await world.staff("anchor-clerk"))
    [ticket, *_] = await winners_among(world, await sell_some(world, 1))
    await approved_claim(world, ticket["control_number"], identity("Iv\u0430n Primer"))


async def test_the_register_is_searched_by_name_birth_id_and_entry_and_the_trail_keeps_no_words(world):
    admin = await world.staff("admin")
    ok(await send_sheet(world, CLEAN))
    await enrol(admin, "Test Sample", number="AB 123-456", document="Passport")

    async def found(words, query=""):
        page = await admin.post(f"/exclusions/searches{query}", words=words)
        return [one["id"] for one in page["items"]]

    searches = {
        "": [3, 2, 1],
        "ECHANT ren": [1],
        "test": [3, 2],
        "t p": [2],
        "test 1975-11-23": [2],
        "1980-02-01": [1],
        "ab123456": [3],
        "2": [2],
        "persona": [],
        "1980-02-31": [],
    }
    assert {words: await found(words) for words in searches} == searches
    assert [await found("test", "?limit=1"), await found("test", "?limit=1&cursor=3")] == [[3], [2]]
    assert (await admin.items("/exclusions"))[0]["document"] == "Passport •••• 456"
    assert not re.search("echant|ab ?123", await world.dump(), re.IGNORECASE)


async def test_a_term_may_be_for_life(world):
    player, clerk = await web_player(world, name="Test Person"), await world.staff("anchor-clerk")
    await enrol(clerk, days=None)
    assert "You are excluded for life." in (await player.caller.send("POST", "/holdem/sales", slip())).text
    await world.set_clock("2200-01-01")
    assert await fund(await world.staff("anchor-clerk"), player) == "excluded"


async def test_a_refusal_names_the_last_day_that_the_list_gave(world):
    ok(await send_sheet(world, CLEAN))
    opening = {"amount_cents": 500, "pin": PIN, "identity": identity(born_on="1975-11-23"), **ADULT}
    answer = await (await world.staff("harbour-cashier")).send("POST", "/accounts", opening)
    assert "to the end of 2028-03-04." in answer.text


async def test_two_administrators_can_lift_a_bar_and_nobody_a_voluntary_exclusion(world):
    player, admin = await web_player(world, name="Test Person"), await world.staff("admin")
    clerk = await world.staff("anchor-clerk")
    bar = {"name": "Test Person", "born_on": BORN, "kind": "barred", "days": 9}
    assert await clerk.refused("/exclusions", **bar) == (403, "supervisor-needed")
    [barred], [asked] = await enrol(admin, kind="barred"), await enrol(clerk, days=1)
    assert await admin.refused("/changes/lifted-bars", entry=asked["id"], **WHY) == (
        409,
        "voluntary-exclusion",
    )
    await approve(
        await world.staff("second-admin"), await admin.post("/changes/lifted-bars", entry=barred["id"], **WHY)
    )
    assert (await player.caller.get("/player-session"))["excluded_until"] == asked["ends_at"]
    assert [one["id"] for one in await admin.items("/exclusions")] == [asked["id"]]


@pytest.mark.parametrize("change", ["ends_at = starts_at", "lifted_at = starts_at", "born_digest = NULL"])
async def test_the_audit_finds_an_entry_that_was_cut_short(world, change):
    await enrol(await world.staff("admin"), kind="barred")
    await world.tamper(f"UPDATE exclusions SET {change}")
    assert await world.findings() == ["exclusions id=1: it is missing, or has been cut short."]


@pytest.mark.parametrize(
    "untidy",
    [
        CLEAN,
        "Our list\n\nType;Surname;First Name;DOB;End date\n;;;;\n"
        "Self-exclusion;Échantillon;Renée;1 Feb 1980;Dec 31, 2027\nBANNED;Person;Test;1975/11/23;2028-03-04 00:00:00\n",
        CLEAN.replace("1980-02-01", "01/02/1980")
        .replace("1975-11-23", "23/11/1975")
        .replace("2028-03-04", "4.3.2028"),
        CLEAN.replace("1980-02-01", "2/1/1980")
        .replace("2027-12-31", "12/31/2027")
        .replace("2028-03-04", "3/4/2028"),
    ],
)
async def test_an_untidy_list_is_read_as_a_clean_one_and_adds_nobody_twice(world, untidy):
    assert ok(await send_sheet(world, untidy)) == {"added": 2, "passed_over": 0}
    assert ok(await send_sheet(world, CLEAN)) == {"added": 0, "passed_over": 2}
    entries = await (await world.staff("auditor")).items("/exclusions")
    assert [(*one["person"].values(), one["kind"], one["ends_at"][:16]) for one in entries] == [
        ("Test Person", "1975-11-23", "barred", "2028-03-05T00:00"),
        ("Renée Échantillon", "1980-02-01", "voluntary", "2028-01-01T00:00"),
    ]


async def test_a_repeated_row_is_an_error_and_the_preview_names_a_term_that_is_covered(world):
    head, row = "name,date of birth,until\n", "Test Person,1975-11-23,2040-03-04\n"
    repeated = await send_sheet(world, head + row + row.upper())
    assert refusal(repeated) == (422, "bad-rows") and "Line 3: Line 2 has the same person" in repeated.text
    shorter, over = row.replace("2040", "2039"), row.replace("2040", "2020")
    assert ok(await send_sheet(world, head + row + shorter + over)) == {"added": 1, "passed_over": 2}
    lines = ok(await send_sheet(world, head + row + row.replace("2040", "2041"), "import-previews"))["items"]
    assert ["already covers" in line["warnings"][-1] for line in lines] == [True, False]


async def test_a_spreadsheets_dates_short_years_and_words_for_life_are_read(world):
    sheet = """name,date of birth,until,ID number
First Sample,31182,2030-03-04,
Second Sample,15-May-85,04-Mar-30,X 12
Third Sample,1985-05-15,Permanent,
Fourth Sample,5/15/85,9999-12-31,
Fifth Sample,1985-05-15,Life,1.23457E+11
"""
    lines = ok(await send_sheet(world, sheet, "import-previews"))["items"]
    assert {line["born_on"] for line in lines} == {"1985-05-15"}
    assert [(line["last_day"], line["for_life"]) for line in lines] == [("2030-03-04", False)] * 2 + [
        (None, True)
    ] * 3
    assert [line["line"] for line in lines if line["errors"]] == [6] and "rounded" in lines[-1]["errors"][0]
    assert ok(await send_sheet(world, sheet.replace("1.23457E+11", "")))["added"] == 5
    entries = await (await world.staff("auditor")).items("/exclusions")
    assert [one["ends_at"][:4] for one in entries] == ["9999"] * 3 + ["2030"] * 2
    assert entries[3]["document"] == "••••  12"


async def test_a_list_with_a_doubtful_row_names_the_cause_and_adds_nobody(world):
    causes = {
        "01/02/1980": "day or the month first",
        "01-Feb-05": "could be in 1905 or 2005",
        "10/02/11": "year first or last",
        "Feb 1980": "not a whole date",
        "1980": "not a whole date",
        "99999": "Check the date of birth",
        "1980-02-30": "not a whole date",
        "2080-02-01": "Check the date of birth",
        "": "The date of birth is missing",
    }
    sheet = CLEAN + "".join(f"Other Person,{born},2027-01-01,\n" for born in causes)
    lines = ok(await send_sheet(world, sheet, "import-previews"))["items"][2:]
    assert all(cause in line["errors"][0] for cause, line in zip(causes.values(), lines, strict=True)), lines
    assert refusal(await send_sheet(world, sheet)) == (422, "bad-rows")
    assert await world.owner.fetchval("SELECT count(*) FROM exclusions") == 0
