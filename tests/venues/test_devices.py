from tests.support.world import ok, refusal

WRONG = (401, "wrong-code")


async def new_terminal(world, name="By the door"):
    return await (await world.staff("admin")).post(
        "/devices", venue_id=await world.venue_id(), kind="terminal", name=name
    )


async def test_a_code_pairs_one_terminal_once_however_it_is_spaced(world):
    code = (await new_terminal(world))["code"]
    both = [
        world.caller().send("POST", "/device-session", {"code": typed})
        for typed in (code.replace("-", " "), code)
    ]
    answers = sorted(
        await world.race(*both, at="LOCK devices IN SHARE MODE"), key=lambda answer: answer.status_code
    )
    device = await world.caller(ok(answers[0])["token"]).get("/device-session")
    assert (device["name"], device["venue"]["name"]) == ("By the door", "Harbour Hall")
    assert refusal(answers[1]) == WRONG


async def test_a_code_runs_out_and_guessing_is_slowed(world, pauses):
    await world.set_clock("2026-06-01 08:00Z")
    code = (await new_terminal(world))["code"]
    await world.set_clock("2026-06-01 08:15Z")
    assert [await world.caller().refused("/device-session", code=code) for _ in range(16)] == [WRONG] * 16
    await world.caller().post("/device-session", code=(await new_terminal(world, "Another"))["code"])
    assert pauses


async def test_revoking_or_replacing_a_terminal_ends_it_and_its_player(world):
    admin = await world.staff("admin")
    players = [await world.seat(await world.account(), number=number) for number in (1, 2)]
    revoked, replaced = [
        (await world.terminal(number=number).get("/device-session"))["id"] for number in (1, 2)
    ]
    ok(await admin.send("DELETE", f"/devices/{revoked}"))
    await world.caller().post(
        "/device-session", code=(await admin.post(f"/devices/{replaced}/codes"))["code"]
    )
    for number, player in enumerate(players, 1):
        assert refusal(await world.terminal(number=number).send("GET", "/device-session")) == (
            401,
            "not-paired",
        )
        assert refusal(await player.send("GET", "/player-session")) == (401, "signed-out")


async def print_codes(caller, *device_ids, **more):
    """Each new code, by its device's id."""
    made = await caller.post(
        "/devices/printed-codes", device_ids=device_ids, site="https://hall.example", **more
    )
    return {one["pairing"]["device"]["id"]: one["pairing"]["code"] for one in made["items"]}


async def test_printing_ends_no_code_that_is_still_good(world):
    first, second = await world.staff("admin"), await world.staff("second-admin")
    printed, typed = await print_codes(first, 1), await first.post("/devices/2/codes")
    assert list(await print_codes(second, 1, 2, 3)) == [3]
    for device_id, code in ((1, printed[1]), (2, typed["code"])):
        assert (await world.caller().post("/device-session", code=code))["device"]["id"] == device_id


async def test_printing_replaces_a_good_code_when_asked_to(world):
    admin = await world.staff("admin")
    lost, new = await print_codes(admin, 1), await print_codes(admin, 1, replace=True)
    assert await world.caller().refused("/device-session", code=lost[1]) == WRONG
    assert (await world.caller().post("/device-session", code=new[1]))["device"]["id"] == 1


async def test_a_device_whose_code_has_run_out_is_printed_a_new_one(world):
    await world.set_clock("2026-06-01 08:00Z")
    admin, device_id = await world.staff("admin"), (await new_terminal(world))["device"]["id"]
    assert await print_codes(admin, device_id) == {}
    await world.set_clock("2026-06-01 08:15Z")
    assert list(await print_codes(admin, device_id)) == [device_id]


async def test_two_people_who_print_at_once_make_one_code(world):
    admins = [await world.staff(name) for name in ("admin", "second-admin")]
    both = await world.race(*(print_codes(admin, 1) for admin in admins), at="LOCK devices IN SHARE MODE")
    [code] = (code for made in both for code in made.values())
    assert (await world.caller().post("/device-session", code=code))["device"]["id"] == 1
