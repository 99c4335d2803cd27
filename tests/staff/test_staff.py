from fairhall._internal.office.setup.setup import setup_code
from fairhall._internal.staff.credentials import DEMO_PASSWORD
from tests.support.logins import STRONG, WHY, enrol_app, invite, staff_id, take_over
from tests.support.world import refusal


async def test_only_the_holder_of_the_setup_code_makes_the_first_login_and_only_once(new_world):
    world = await new_world(demo=False)
    visitor = world.caller()
    first = {"code": setup_code(world.store), "name": "First", "username": "first", "password": STRONG}
    assert await visitor.refused("/setup", **first | {"code": "guess"}) == (403, "wrong-setup-code")
    other = {"name": "Other", "username": "other", "password": f"another {STRONG}"}
    for weak in (DEMO_PASSWORD, "password12"):
        assert await visitor.refused("/setup", **first | {"password": weak}) == (422, "weak-password")
    for weak in ("password12", STRONG):
        assert await visitor.refused("/setup", **first, others=[other | {"password": weak}]) == (
            422,
            "weak-password",
        )
    assert await visitor.refused("/setup", **first, others=[other | {"username": "First"}]) == (
        422,
        "name-taken",
    )
    both = [visitor.send("POST", "/setup", first | {"username": name}) for name in ("first", "second")]
    answers = await world.race(*both, at="LOCK staff IN SHARE MODE")
    assert [answer.status_code for answer in answers] == [201, 409]


async def test_the_founders_are_confirmed_and_can_only_enrol_until_they_have_a_second_factor(new_world):
    world = await new_world(demo=False)
    other = {"name": "Other", "username": "other", "password": f"another {STRONG}", "role": "auditor"}
    first = {"code": setup_code(world.store), "name": "First", "username": "first", "password": STRONG}
    admin = world.caller((await world.caller().post("/setup", **first, others=[other]))["token"])
    assert refusal(await admin.send("GET", "/overview")) == (403, "enrol-first")
    await enrol_app(world, admin, STRONG)
    assert [(one["role"], one["confirmed"], one["must_enrol"]) for one in await admin.items("/staff")] == [
        ("administrator", True, False),
        ("auditor", True, True),
    ]
    assert await admin.get("/installation") == {"key_file": str(world.database.key_file)}
    second = {"username": "other", "password": other["password"]}
    assert await admin.refused("/staff/confirmations", staff_ids=[1], second=second) == (403, "enrol-first")
    [factor] = (await admin.get("/staff-session/factors"))["factors"]
    removal = f"/staff-session/factors/{factor['id']}/removal"
    assert await admin.refused(removal, password=STRONG) == (409, "last-factor")


async def test_the_demos_logins_do_not_exist_in_a_real_installation(new_world):
    world = await new_world(demo=False)
    assert refusal(await world.caller().send("GET", "/demo")) == (404, "not-a-demo")
    assert await world.caller().refused("/staff-session", username="admin", password=DEMO_PASSWORD) == (
        401,
        "wrong-login",
    )
    assert refusal(await world.terminal().send("GET", "/device-session")) == (401, "not-paired")


async def test_a_role_needs_the_right_kind_of_venue(world):
    admin, hall = await world.staff("admin"), await world.venue_id()
    recruit = {"username": "new", "name": "New", **WHY}
    for role, venue_id in (("cashier", None), ("clerk", hall), ("auditor", hall)):
        assert await admin.refused("/changes/logins", **recruit, role=role, venue_id=venue_id) == (
            422,
            "wrong-venue",
        )
    assert await admin.refused("/changes/logins", **recruit | {"username": "ADMIN"}, role="auditor") == (
        409,
        "name-taken",
    )


async def test_suspension_a_new_password_and_the_end_of_a_shift_each_sign_someone_out(world):
    await world.set_clock("2026-06-01 08:00Z")
    admin = await world.staff("admin")
    cashier, supervisor, auditor = [
        await world.staff(name) for name in ("harbour-cashier", "harbour-supervisor", "auditor")
    ]
    await admin.put(f"/staff/{await staff_id(world, 'harbour-cashier')}/standing", active=False)
    await supervisor.put("/staff-session/password", old_password=DEMO_PASSWORD, new_password=STRONG)
    for gone in (cashier, supervisor):
        assert refusal(await gone.send("GET", "/staff-session")) == (401, "signed-out")
    assert await world.caller().refused(
        "/staff-session", username="harbour-cashier", password=DEMO_PASSWORD
    ) == (401, "wrong-login")
    await world.set_clock("2026-06-01 20:00Z")
    assert refusal(await auditor.send("GET", "/staff-session")) == (401, "signed-out")
    await world.staff("harbour-supervisor", STRONG)


async def test_wrong_passwords_are_throttled_and_recorded_without_what_was_typed(world):
    for _ in range(5):
        assert await world.caller().refused("/staff-session", username="my-password", password="x") == (
            401,
            "wrong-login",
        )
    assert await world.caller().refused("/staff-session", username="my-password", password="x") == (
        429,
        "too-many-tries",
    )
    assert await world.owner.fetchval("SELECT count(*) FROM trail WHERE kind = 'wrong-password'") == 5
    assert "my-password" not in await world.dump()


async def test_a_list_comes_in_pages(world):
    auditor = await world.staff("auditor")
    everyone = await auditor.items("/staff")
    first = await auditor.get("/staff?limit=4")
    assert first["items"] == everyone[:4]
    assert await auditor.get(f"/staff?cursor={first['next']}") == {"items": everyone[4:], "next": None}


async def test_a_new_venues_clerk_is_signed_out_by_a_reset_and_signs_in_with_the_new_password(world):
    admin = await world.staff("admin")
    venue = await admin.post("/venues", kind="retailer", name="Ferry Shop")
    clerk = await invite(world, admin, "ferry-clerk", "clerk", venue["id"])
    await admin.post("/changes/resets", staff_id=await staff_id(world, "ferry-clerk"), **WHY)
    assert (await clerk.send("GET", "/staff-session")).status_code == 401
    assert await world.caller().refused("/staff-session", username="ferry-clerk", password=STRONG) == (
        401,
        "wrong-login",
    )
    assert (await (await take_over(world, "ferry-clerk", admin)).get("/staff-session"))["venue"] == venue
