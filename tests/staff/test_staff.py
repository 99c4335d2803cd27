from fairhall._internal.office.setup import setup_code
from fairhall._internal.staff.members import DEMO_PASSWORD
from tests.support.world import refusal

PASSWORD = "a long password"


async def staff_id(world, username):
    return await world.owner.fetchval("SELECT id FROM staff WHERE username = $1", username)


async def test_only_the_holder_of_the_setup_code_makes_the_first_login_and_only_once(new_world):
    world = await new_world(demo=False)
    visitor = world.caller()
    first = {"code": setup_code(world.store), "name": "First", "username": "first", "password": PASSWORD}
    assert await visitor.refused("/setup", **first | {"code": "guess"}) == (403, "wrong-setup-code")
    assert await visitor.refused("/setup", **first | {"password": DEMO_PASSWORD}) == (422, "weak-password")
    both = [visitor.send("POST", "/setup", first | {"username": name}) for name in ("first", "second")]
    answers = await world.race(*both, at="LOCK staff IN SHARE MODE")
    assert [answer.status_code for answer in answers] == [201, 409]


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
    recruit = {"username": "new", "name": "New", "password": PASSWORD}
    for role, venue_id in (("cashier", None), ("clerk", hall), ("auditor", hall)):
        assert await admin.refused("/staff", **recruit, role=role, venue_id=venue_id) == (422, "wrong-venue")
    assert await admin.refused("/staff", **recruit | {"username": "ADMIN"}, role="auditor") == (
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
    await supervisor.put("/staff-session/password", old_password=DEMO_PASSWORD, new_password=PASSWORD)
    for gone in (cashier, supervisor):
        assert refusal(await gone.send("GET", "/staff-session")) == (401, "signed-out")
    assert await world.caller().refused(
        "/staff-session", username="harbour-cashier", password=DEMO_PASSWORD
    ) == (401, "wrong-login")
    await world.set_clock("2026-06-01 20:00Z")
    assert refusal(await auditor.send("GET", "/staff-session")) == (401, "signed-out")
    await world.staff("harbour-supervisor", PASSWORD)


async def test_the_last_administrator_stays(world):
    admin = await world.staff("admin")
    await admin.put(f"/staff/{await staff_id(world, 'second-admin')}/standing", active=False)
    refused = await admin.send("PUT", f"/staff/{await staff_id(world, 'admin')}/standing", {"active": False})
    assert refusal(refused) == (409, "last-administrator")
    assert (await admin.get("/staff-session"))["active"]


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
    login = {"username": "ferry-clerk", "password": "the first password"}
    hired = await admin.post("/staff", **login, name="Ferry clerk", role="clerk", venue_id=venue["id"])
    clerk = await world.staff(**login)
    await admin.put(f"/staff/{hired['id']}/password", password="another long password")
    assert (await clerk.send("GET", "/staff-session")).status_code == 401
    session = await world.caller().post("/staff-session", **login | {"password": "another long password"})
    assert session["staff"]["venue"] == venue
