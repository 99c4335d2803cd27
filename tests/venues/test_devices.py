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
