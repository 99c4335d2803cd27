"""One way to ask a second person, for every act: at the same screen, or at their own."""

import pytest

from fairhall._internal.office.setup.setup import setup_code
from fairhall._internal.staff import proposals
from fairhall._internal.staff.founders import RecoverAdministrator
from fairhall._internal.store.pipeline import run
from tests.support import people
from tests.support.games import big, holdem
from tests.support.logins import STRONG, WHY, confirm, enrol_app, invite, staff_id
from tests.support.world import ok, override, refusal


async def asked(first, path, body):
    """The id of the request that the act's own refusal describes."""
    answer = await first.send("POST", path, body)
    assert refusal(answer) == (403, "second-needed")
    return (await first.post("/approvals", **answer.json()["ask"]))["id"]


async def decide(second, approval_id, approved=True):
    return await second.put(f"/approvals/{approval_id}/decision", approved=approved)


async def offered_to(world, *usernames):
    return [name for name in usernames if await (await world.staff(name)).items("/approvals")]


async def test_a_safes_count_is_approved_from_another_screen_for_that_sum_and_only_once(world):
    supervisor, cashier = await world.staff("harbour-supervisor"), await world.staff("harbour-cashier")
    count = {"counted_cents": 5000, **WHY}
    approval = await asked(supervisor, "/safe/counts", count)
    [waiting] = await cashier.items("/approvals")
    assert (waiting["request"]["subject"], waiting["request"]["amount_cents"]) == (
        "the safe at Harbour Hall",
        5000,
    )
    assert await supervisor.refused("/safe/counts", **count, second=approval) == (403, "not-approved")
    await decide(cashier, approval)
    assert await supervisor.refused("/safe/counts", **count | {"counted_cents": 1}, second=approval) == (
        403,
        "not-approved",
    )
    both = [supervisor.send("POST", "/safe/counts", count | {"second": approval}) for _ in range(2)]
    first, again = await world.race(*both, at=proposals.lock(approval))
    assert ok(first)["counted_with"] == "Harbour cashier" and refusal(again) == (409, "not-approved")


async def test_a_callers_void_is_offered_only_to_a_supervisor_or_an_administrator_at_their_own_screen(
    new_world,
):
    world = await new_world(bingo=True, at=holdem.OPENING)
    hall = await big.Hall.open(world)
    await hall.start()
    caller, path = await world.staff("harbour-caller"), f"{hall.path}/void"
    approval = await asked(caller, path, WHY)
    everyone = ("harbour-cashier", "harbour-supervisor", "summit-supervisor", "admin", "auditor")
    assert await offered_to(world, *everyone) == ["harbour-supervisor", "admin"]
    await decide(await world.staff("harbour-supervisor"), approval)
    await caller.post(path, **WHY, second=approval)
    assert [await account.balance() for account in hall.accounts] == [
        account.slip["balance_cents"] for account in hall.accounts
    ]


async def test_a_request_that_names_a_lower_rank_than_its_act_takes_gains_nothing(world):
    account = await world.account()
    await invite(world, await world.staff("admin"), "relief", "cashier", 1)
    assert await confirm(world, "relief", await world.staff("admin"), await world.staff("auditor"))
    reset = {"account": account.number, "new_pin": "9999"} | override() | {"second": None}
    ask = (await account.cashier.send("POST", "/accounts/pin-resets", reset)).json()["ask"]
    assert ask["seconders"]["rank"] == "senior"
    approval = await account.cashier.post("/approvals", **ask | {"seconders": {"rank": "colleague"}})
    await decide(await world.staff("relief"), approval["id"])
    assert await account.cashier.refused("/accounts/pin-resets", **reset | {"second": approval["id"]}) == (
        403,
        "wrong-second-person",
    )


async def test_an_approval_dies_with_a_reset_of_whoever_gave_it(world):
    supervisor, cashier = await world.staff("harbour-supervisor"), await world.staff("harbour-cashier")
    approval = await asked(supervisor, "/safe/counts", {"counted_cents": 0})
    await decide(cashier, approval)
    await supervisor.post("/changes/resets", staff_id=await staff_id(world, "harbour-cashier"), **WHY)
    assert await supervisor.refused("/safe/counts", counted_cents=0, second=approval) == (403, "unconfirmed")


async def test_changes_and_requests_wait_in_one_list_and_each_is_offered_only_to_those_who_may_approve(world):
    admin, supervisor = await world.staff("admin"), await world.staff("harbour-supervisor")
    request = await asked(supervisor, "/safe/counts", {"counted_cents": 0})
    reset = (await admin.post("/changes/resets", staff_id=2, **WHY))["id"]
    await world.account()
    lapsing = (await supervisor.post("/changes/lapsing", venue_id=1, keeps_credits=True, **WHY))["id"]
    for username, expected in {
        "admin": [request, lapsing],
        "second-admin": [request, lapsing],
        "auditor": [reset],
        "harbour-supervisor": [reset],
        "harbour-cashier": [request],
        "anchor-supervisor": [reset],
        "anchor-clerk": [],
    }.items():
        caller = await world.staff(username)
        assert [one["id"] for one in await caller.items("/approvals")] == expected, username
        seen = await caller.items("/approvals?everything=true")
        assert [one["id"] for one in seen if one["may_approve"]] == expected, username
        assert (await caller.get("/approvals/count"))["approvals"] == len(expected)
    assert request not in [
        one["id"] for one in await (await world.staff("auditor")).items("/approvals?everything=true")
    ]
    assert [one["id"] for one in await admin.items("/changes")] == [lapsing, reset]
    assert (await decide(admin, lapsing))["state"] == (await decide(admin, lapsing))["state"] == "applied"
    assert (await decide(supervisor, request, approved=False))["state"] == "withdrawn"
    assert await offered_to(world, "admin", "harbour-cashier") == []


async def test_one_person_cannot_bury_the_list_in_requests_nor_name_a_venue_that_is_not_there(world):
    cashier, request = await world.staff("harbour-cashier"), {"act": "count-safe", "subject": "the safe"}
    for _ in range(10):
        await cashier.post("/approvals", **request)
    assert await cashier.refused("/approvals", **request) == (409, "too-many-waiting")
    admin = await world.staff("admin")
    assert await admin.refused("/approvals", **request, seconders={"venue_id": 9999}) == (
        404,
        "unknown-venue",
    )


async def test_a_cashier_alone_cannot_tie_an_excluded_persons_id_to_an_account(world):
    account, supervisor = await world.account(), await world.staff("harbour-supervisor")
    await people.enrol(supervisor)
    other = await account.cashier.post("/approvals", act="reset-pin", subject="account 1")
    await decide(supervisor, other["id"])
    reset = {"account": account.number, "new_pin": "9999", **WHY, "identity": people.identity()}
    for second, code in ((None, "second-needed"), (other["id"], "not-approved")):
        assert await account.cashier.refused("/accounts/pin-resets", **reset, second=second) == (403, code)
    await account.cashier.post("/accounts/top-ups", **account.login, amount_cents=100)


async def test_a_name_that_an_unconfirmed_login_met_is_decided_by_two(world):
    supervisor = await world.staff("harbour-supervisor")
    await people.enrol(supervisor)
    puppet = await invite(world, supervisor, "puppet", "cashier", 1)
    opening = {
        "amount_cents": 500,
        "pin": "4821",
        "age_confirmed": True,
        "identity": people.identity("Test Parson"),
    }
    assert await puppet.refused("/accounts", **opening) == (409, "name-in-doubt")
    verdict = {"same_person": False, "note": "Not them"}
    answer = await supervisor.send("PUT", "/name-doubts/1/decision", verdict)
    assert refusal(answer) == (403, "second-needed")
    approval = (await supervisor.post("/approvals", **answer.json()["ask"]))["id"]
    await decide(await world.staff("admin"), approval)
    await supervisor.put("/name-doubts/1/decision", **verdict, second=approval)
    await puppet.post("/accounts", **opening)


@pytest.fixture
async def founder(new_world):
    """The one administrator of a real installation, and its world."""
    world = await new_world(demo=False)
    first = {"code": setup_code(world.store), "name": "First", "username": "first", "password": STRONG}
    admin = world.caller((await world.caller().post("/setup", **first))["token"])
    await enrol_app(world, admin, STRONG)
    return admin, world


async def test_what_nobody_could_approve_is_refused_at_once_with_whom_to_appoint(founder):
    admin, world = founder
    await invite(world, admin, "twin", "administrator")
    terms = await admin.get("/holdem/terms")
    change = {"version": 1, "terms": terms["terms"] | {"pool_rate": 6100}, **WHY}
    for path, body in (
        ("/holdem/terms/changes", change),
        ("/approvals", {"act": "clear-alert", "subject": "An alert"}),
    ):
        answer = await admin.send("POST", path, body)
        assert (
            refusal(answer) == (409, "nobody-to-approve")
            and "another administrator" in answer.json()["detail"]
        )
    assert await admin.items("/approvals?everything=true") == []


async def test_a_lone_administrator_is_led_to_a_pair_and_shown_the_venues_that_lack_one(founder):
    admin, world = founder
    hall = await admin.post("/venues", kind="hall", name="Test Hall")
    assert "safeguards recover USERNAME --name NAME" in (await admin.get("/overview"))["pair_advice"][0]
    second = await invite(world, admin, "second", "administrator")
    assert (await admin.get("/staff/pairs"))["advice"][0].endswith("fairhall safeguards recover second")
    told = await second.get(f"/staff/{await staff_id(world, 'second')}/confirmations")
    assert told["managers"] == ["First"] and told["advice"].endswith("fairhall safeguards recover second")

    code = await run(world.store, RecoverAdministrator("second", None))
    await world.caller().post("/staff-passwords", username="second", code=code, password=STRONG)
    world._staff.clear()
    await enrol_app(world, second := await world.staff("second", STRONG), STRONG)
    advice = []
    for role in ("cashier", "supervisor"):
        await invite(world, admin, role, role, hall["id"])
        advice += [one["advice"] for one in (await admin.get("/staff/pairs"))["unpaired_venues"]]
        assert await confirm(world, role, admin, second)
    assert advice[0].startswith("Nobody who handles money") and advice[1].startswith(
        "Only cashier is confirmed"
    )
    assert await admin.get("/staff/pairs") == {"advice": [], "unpaired_venues": [], "unpaired_count": 0}
