"""One administrator cannot act as two people."""

import asyncio

import asyncpg
import pytest

from fairhall._internal.staff import logins
from fairhall._internal.staff.logins import Login
from fairhall._internal.staff.members import DEMO_PASSWORD
from tests.support.holdem import OPENING, at
from tests.support.logins import (
    STRONG,
    WHY,
    app_code,
    approve,
    enrol_app,
    held_code,
    invite,
    safeguard,
    staff_id,
    take_over,
)
from tests.support.people import alerts
from tests.support.server import run
from tests.support.world import override, refusal


@pytest.fixture
async def world(new_world):
    world = await new_world(at=OPENING, large_payment_cents=50_000)
    await safeguard(world)
    return world


@pytest.fixture
async def admin(world):
    return await world.staff("admin")


@pytest.fixture
async def colleague(world):
    return await world.staff("second-admin")


async def adjust(world, proposer):
    account = await world.account()
    found = await account.cashier.post("/accounts/lookups", account=account.number)
    return await proposer.post("/changes/adjustments", account_id=found["id"], amount_cents=50_000, **WHY)


async def outcome(caller, change):
    answer = await caller.send("PUT", f"/changes/{change['id']}/decision", {"approved": True})
    return answer.json()["state"] if answer.is_success else refusal(answer)[1]


async def put(caller, path, **body):
    return refusal(await caller.send("PUT", path, body))[1]


async def test_an_administrator_alone_can_neither_make_another_nor_take_over_a_colleague_or_the_auditor(
    world, admin
):
    new = {"username": "puppet", "name": "Puppet", "role": "administrator"}
    assert await admin.refused("/staff", **new, password=STRONG) == (403, "own-password")
    changes = [await admin.post("/changes/logins", **new, **WHY)]
    for username in ("second-admin", "auditor"):
        target = await staff_id(world, username)
        assert await put(admin, f"/staff/{target}/password", password="1234567890") == "own-password"
        changes.append(await admin.post("/changes/resets", staff_id=target, second_factor=True, **WHY))
    promotion = {"staff_id": await staff_id(world, "harbour-caller"), "role": "administrator"}
    changes.append(await admin.post("/changes/roles", **promotion, **WHY))
    assert [await outcome(admin, change) for change in changes] == ["same-person"] * 4
    assert await admin.items("/sign-in-codes") == []
    await world.staff("auditor")


async def test_neither_of_the_two_who_make_a_login_can_take_it_and_its_owner_needs_a_strong_password(
    world, admin, colleague
):
    change = await admin.post(
        "/changes/logins", username="third", name="Third Sample", role="administrator", **WHY
    )
    await approve(colleague, change)
    one, other = await held_code(admin, "third"), await held_code(colleague, "third")

    async def choose(code, password=STRONG):
        answer = await world.caller().send(
            "POST", "/staff-passwords", {"username": "third", "code": code, "password": password}
        )
        return "set" if answer.is_success else refusal(answer)[1]

    assert [await choose(code) for code in (one, other, one + one)] == ["wrong-sign-in-code"] * 3
    assert [await choose(one + other, weak) for weak in ("password123", "thirdsample", "qwertyuiop")] == [
        "weak-password"
    ] * 3
    assert [await choose(f"{other} {one}".lower()), await choose(one + other)] == [
        "set",
        "wrong-sign-in-code",
    ]
    assert one not in await world.dump() and await admin.items("/sign-in-codes") == []
    assert (
        await put(admin, "/staff-session/password", old_password=DEMO_PASSWORD, new_password="password123")
        == "weak-password"
    )


async def test_nobody_resets_their_own_password_which_would_lock_their_half_of_the_code_away(admin):
    assert await admin.refused("/changes/resets", staff_id=1, **WHY) == (409, "own-login")


async def test_a_code_runs_out(world, admin):
    await admin.post("/changes/logins", username="new", name="New", role="cashier", venue_id=1, **WHY)
    asked = {"username": "new", "code": await held_code(admin, "new"), "password": STRONG}
    await world.set_clock(at("20:00:05", "2026-06-08"))
    assert await world.caller().refused("/staff-passwords", **asked) == (403, "wrong-sign-in-code")


async def test_whoever_made_a_login_is_never_independent_of_it_nor_of_those_that_it_makes(
    world, admin, colleague
):
    child = await invite(world, admin, colleague, "child", "administrator")
    grandchild = await invite(world, child, colleague, "grandchild", "administrator")
    change = await adjust(world, admin)
    assert [await outcome(one, change) for one in (child, grandchild)] == ["not-independent"] * 2
    change = await adjust(world, grandchild)
    assert [await outcome(one, change) for one in (admin, child, colleague)] == ["not-independent"] * 2 + [
        "applied"
    ]


async def test_whoever_reset_a_login_is_never_independent_of_it_and_the_auditor_can_be_the_second(
    world, admin, colleague
):
    auditor, reset = await world.staff("auditor"), await admin.post("/changes/resets", staff_id=2, **WHY)
    assert [await outcome(one, reset) for one in (colleague, auditor)] == ["wrong-second-person", "applied"]
    assert refusal(await colleague.send("GET", "/staff-session")) == (401, "signed-out")
    colleague, change = await take_over(world, "second-admin", admin, auditor), await adjust(world, admin)
    assert [await outcome(one, change) for one in (colleague, auditor)] == [
        "not-independent",
        "wrong-second-person",
    ]


async def test_logins_that_one_person_made_alone_are_one_person_to_every_two_person_rule(
    world, admin, colleague
):
    one, _ = [await invite(world, admin, None, name, "cashier", 1) for name in ("one", "two")]
    await invite(world, admin, colleague, "senior", "supervisor", 1)
    account = await world.account()
    await one.post("/accounts/top-ups", **account.login, amount_cents=100)
    for second in (override("two", STRONG), override("admin")):
        assert await one.refused("/accounts/slip-replacements", **account.login, **second) == (
            403,
            "not-independent",
        )
    grounds = {key: override()[key] for key in ("reason", "identity")}
    asked = await one.post("/approvals", act="replace-slip", subject=f"account {account.number}", **grounds)
    assert await put(admin, f"/approvals/{asked['id']}/decision", approved=True) == "not-independent"
    await one.post("/accounts/slip-replacements", **account.login, **override("senior", STRONG))

    [own], [others] = await one.items("/tills"), await account.cashier.items("/tills")
    await one.post(f"/tills/{own['id']}/count", counted_cents=100)
    assert await admin.refused(f"/tills/{own['id']}/sign-off") == (403, "not-independent")
    await admin.post(f"/tills/{others['id']}/count", counted_cents=2000)
    senior = await world.staff("senior")
    assert await senior.refused(f"/tills/{others['id']}/sign-off") == (403, "not-independent")


async def test_nobody_clears_an_alert_about_their_own_act_or_that_of_a_login_they_hold(
    world, admin, colleague
):
    await approve(colleague, await adjust(world, admin))
    puppet = await invite(world, admin, None, "puppet", "cashier", 1)
    await puppet.post("/tills/transfers", kind="drop", amount_cents=500)
    [adjusted], [dropped] = await alerts(world, "large-adjustment"), await alerts(world, "drop-exceeds-till")
    for caller, alert in ((admin, adjusted), (colleague, adjusted), (admin, dropped)):
        assert await put(caller, f"/alerts/{alert['id']}/clearing", note="All is well") == "own-alert"
    await colleague.put(f"/alerts/{dropped['id']}/clearing", note="All is well")
    await (await world.staff("auditor")).put(f"/alerts/{adjusted['id']}/clearing", note="All is well")


async def test_an_administrator_cannot_lock_the_auditor_out_by_suspension_or_by_wrong_passwords(
    world, admin, colleague
):
    auditor, target = await world.staff("auditor"), await staff_id(world, "auditor")
    assert await put(admin, f"/staff/{target}/standing", active=False) == "second-needed"
    for _ in range(6):
        await world.caller().send("POST", "/staff-session", {"username": "auditor", "password": "a guess"})
    await logins.sign_in(world.store, Login("auditor", DEMO_PASSWORD), "192.0.2.1")
    app, _ = await enrol_app(world, auditor)
    await logins.sign_in(
        world.store, Login("auditor", DEMO_PASSWORD, await app_code(world, app, 1)), "192.0.2.1"
    )
    change = await admin.post("/changes/suspensions", staff_id=target, **WHY)
    assert [await outcome(one, change) for one in (admin, colleague)] == ["same-person", "applied"]
    assert refusal(await auditor.send("GET", "/alerts")) == (401, "signed-out")


async def test_an_old_login_works_until_its_stated_time_and_can_then_only_enrol(world, admin):
    due = {one["username"]: one["enrol_by"] for one in await admin.items("/staff") if one["enrol_by"]}
    assert due == dict.fromkeys(
        ["admin", "second-admin", "auditor", "prize-payout-officer", "prize-supervisor"],
        "2026-06-15T20:00:05-07:00",
    )
    await world.set_clock(at("20:00:04", "2026-06-15"))
    admin = await world.staff("admin")
    await admin.get("/overview")
    await world.set_clock(at("20:00:05", "2026-06-15"))
    assert refusal(await admin.send("GET", "/overview")) == (403, "enrol-first")
    account = await world.account()
    assert await account.cashier.refused(
        "/accounts/slip-replacements", **account.login, **override("admin")
    ) == (403, "enrol-first")
    await enrol_app(world, admin)
    await admin.get("/overview")
    [factor] = (await admin.get("/staff-session/factors"))["factors"]
    assert await admin.refused(f"/staff-session/factors/{factor['id']}/removal", password=DEMO_PASSWORD) == (
        409,
        "last-factor",
    )


async def test_a_change_of_post_signs_out_waits_for_the_till_and_keeps_the_last_administrator(new_world):
    world = await new_world()
    admin, account = await world.staff("admin"), await world.account()
    move = {"staff_id": await staff_id(world, "harbour-cashier"), "role": "supervisor", "venue_id": 2, **WHY}
    assert await admin.refused("/changes/roles", **move) == (409, "till-open")
    [till] = await account.cashier.items("/tills")
    await account.cashier.post(f"/tills/{till['id']}/count", counted_cents=2000)
    assert (await admin.post("/changes/roles", **move))["state"] == "applied"
    assert refusal(await account.cashier.send("GET", "/staff-session")) == (401, "signed-out")
    await admin.post(f"/tills/{till['id']}/sign-off")
    await admin.post("/changes/roles", staff_id=2, role="auditor", **WHY)
    assert await admin.refused("/changes/roles", staff_id=1, role="auditor", **WHY) == (
        409,
        "last-administrator",
    )
    assert await put(admin, "/safeguards") == "second-administrator-needed"
    await admin.post("/changes/roles", staff_id=2, role="administrator", **WHY)
    assert (await admin.put("/safeguards")) == await admin.get("/safeguards") and (
        await admin.get("/safeguards")
    )["on"]


async def test_a_login_that_is_being_made_as_the_safeguards_come_on_does_not_slip_past_them(new_world):
    world = await new_world()
    admin, new = await world.staff("admin"), {"username": "late", "name": "Late", "role": "administrator"}
    _, made = await world.race(
        safeguard(world),
        admin.send("POST", "/staff", new | {"password": STRONG}),
        at="LOCK safeguards IN SHARE MODE",
    )
    assert refusal(made) == (403, "own-password")


async def test_they_cannot_be_switched_off_unseen(world):
    with pytest.raises(asyncpg.IntegrityConstraintViolationError):
        await world.owner.execute("DELETE FROM safeguards")
    await world.tamper("DELETE FROM safeguards")
    [finding] = await world.findings()
    assert "they were switched on, and they are off" in finding


async def test_the_command_switches_them_on_and_the_key_file_is_the_way_back_with_an_alert_for_the_auditor(
    new_world,
):
    world = await new_world()
    admin, auditor = await world.staff("admin"), await world.staff("auditor")
    assert (await auditor.get("/overview"))["safeguards"] is False
    ended = await asyncio.to_thread(run, "safeguards", "on", *world.database.flags)
    assert ended.returncode == 0 and "must enrol a second factor by" in ended.stdout
    code = (
        await asyncio.to_thread(
            run, "safeguards", "recover", "Spare", "--name", "Spare", *world.database.flags
        )
    ).stdout
    await world.caller().post("/staff-passwords", username="spare", code=code, password=STRONG)
    spare = await world.staff("spare", STRONG)
    await enrol_app(world, spare, STRONG)
    assert await outcome(spare, await adjust(world, admin)) == "applied"
    [alert] = await alerts(world, "administrator-recovered")
    assert (await (await world.staff("anchor-supervisor")).get("/overview"))["recoveries"] == [
        alert["sentence"]
    ]
    assert await put(admin, f"/alerts/{alert['id']}/clearing", note="It was me") == "auditor-needed"
    await auditor.put(f"/alerts/{alert['id']}/clearing", note="I met them")
