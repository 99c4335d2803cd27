"""Authenticator apps and recovery codes. Passkeys need a browser, and are in browser/staff/test_safeguards.py."""

import pytest

from fairhall._internal.staff.credentials import DEMO_PASSWORD
from tests.support.games.holdem import OPENING, at
from tests.support.logins import WHY, app_code, approve, enrol_app, staff_id
from tests.support.world import refusal

LOGIN = {"username": "admin", "password": DEMO_PASSWORD}
OWN = {"password": DEMO_PASSWORD}


@pytest.fixture
async def world(new_world):
    return await new_world(at=OPENING)


async def sign_in(world, **proof):
    answer = await world.caller().send("POST", "/staff-session", LOGIN | proof)
    return "in" if answer.is_success else refusal(answer)[1]


async def test_once_an_app_is_confirmed_a_sign_in_needs_its_code_and_each_code_works_once(world):
    admin, elsewhere = (
        await world.staff("admin"),
        world.caller((await world.caller().post("/staff-session", **LOGIN))["token"]),
    )
    assert await admin.refused("/staff-session/factors", kind="app", password="a guess") == (
        403,
        "wrong-password",
    )
    await admin.post("/staff-session/factors", kind="app", **OWN)
    assert await sign_in(world) == "in"
    app, _ = await enrol_app(world, admin)
    assert refusal(await elsewhere.send("GET", "/staff-session")) == (401, "signed-out")
    assert await sign_in(world) == "second-factor-needed"
    used, following, too_late = [await app_code(world, app, periods) for periods in (0, 1, 2)]
    tries = used, too_late, f"{following[:3]} {following[3:]}", following
    assert [await sign_in(world, code=code) == "in" for code in tries] == [False, False, True, False]
    assert app.secret not in await world.dump()


async def test_one_code_sent_twice_at_once_lets_one_in(world):
    app, _ = await enrol_app(world, await world.staff("admin"))
    code = await app_code(world, app, 1)
    raced = await world.race(
        *(sign_in(world, code=code) for _ in range(2)), at="LOCK second_factors IN SHARE MODE"
    )
    assert sorted(raced) == ["in", "wrong-second-factor"]


async def test_a_right_password_buys_no_more_guesses_at_the_code(world):
    app, _ = await enrol_app(world, await world.staff("admin"))
    assert [await sign_in(world, code="0") for _ in range(5)] == ["wrong-second-factor"] * 5
    assert await sign_in(world, code=await app_code(world, app, 1)) == "too-many-tries"
    await world.set_clock(at("20:15:06"))
    assert await sign_in(world, code=await app_code(world, app)) == "in"


async def test_a_recovery_code_works_once_however_it_is_typed_until_they_are_renewed(world):
    admin = await world.staff("admin")
    _, (first, second, *_) = await enrol_app(world, admin)
    typed = first.lower().replace("-", " ").replace("0", "o").replace("1", "l")
    assert [await sign_in(world, code=typed), await sign_in(world, code=first)] == [
        "in",
        "wrong-second-factor",
    ]
    assert (await admin.get("/staff-session/factors"))["recovery_codes_left"] == 9
    [new, *_] = (await admin.post("/staff-session/recovery-codes", **OWN))["recovery_codes"]
    assert [await sign_in(world, code=second), await sign_in(world, code=new)] == [
        "wrong-second-factor",
        "in",
    ]


async def test_a_second_person_at_the_same_screen_gives_their_code_too(world):
    app, _ = await enrol_app(world, await world.staff("admin"))
    first, account = await world.staff("second-admin"), await world.account()
    asked = {
        "account_id": (await account.cashier.post("/accounts/lookups", account=account.number))["id"],
        **WHY,
    }
    asked["amount_cents"] = 100
    assert await first.refused("/changes/adjustments", **asked, second=LOGIN) == (403, "second-factor-needed")
    change = await first.post(
        "/changes/adjustments", **asked, second=LOGIN | {"code": await app_code(world, app, 1)}
    )
    assert change["state"] == "applied"


async def test_removing_the_last_factor_or_a_reset_leaves_the_password_alone(world):
    admin = await world.staff("admin")
    await enrol_app(world, admin)
    [factor] = (await admin.get("/staff-session/factors"))["factors"]
    other = await world.staff("second-admin")
    assert await other.refused(f"/staff-session/factors/{factor['id']}/removal", **OWN) == (
        404,
        "unknown-factor",
    )
    await admin.post(f"/staff-session/factors/{factor['id']}/removal", **OWN)
    assert await sign_in(world) == "in"
    await enrol_app(world, admin)
    reset = {"staff_id": await staff_id(world, "admin"), "password": False, "second_factor": True}
    await approve(await world.staff("auditor"), await other.post("/changes/resets", **reset, **WHY))
    assert await sign_in(world) == "in"


@pytest.mark.parametrize(
    "junk", [{"id": 1}, {"id": "AA", "rawId": "AA", "type": "public-key", "response": {"clientDataJSON": 7}}]
)
async def test_what_is_not_a_passkey_is_refused(world, junk):
    admin = await world.staff("admin")
    begun = await admin.post("/staff-session/factors", kind="passkey", host="localhost", **OWN)
    answer = await admin.send("PUT", f"/staff-session/factors/{begun['id']}/confirmation", {"passkey": junk})
    assert refusal(answer) == (403, "wrong-second-factor")
