"""What a hall's screens are told, so that they need not ask."""

from fairhall._internal.hall.halls import JOB, OWNER
from tests.support.games.big import Hall, balls_filling, card, pass_time


async def kinds(hall, after):
    return [kind for kind, _ in await hall.world.events(f"venue:{hall.id}", after)]


async def number(hall):
    return (await hall.caller.get("/big"))["event_number"]


async def told(hall):
    """The lobby, as a screen has it that has only listened."""
    for kind, data in await hall.world.events(f"venue:{hall.id}"):
        if kind == "big-lobby":
            lobby = data["lobby"]
        elif kind == "big-call":
            lobby["playing"]["balls"].append(data["ball"])
        elif kind == "big-pools":
            lobby["selling"] |= {name: data[name] for name in ("players", "cards_sold")}
            for prize in lobby["selling"]["prizes"]:
                prize["prize_cents"] = data["prizes_cents"][prize["name"]]
    return lobby


async def check(hall):
    await hall.world.catch_up()
    moment = {"now": None, "event_number": None}
    assert await told(hall) | moment == await hall.caller.get("/big") | moment


async def test_a_screen_that_only_listens_has_the_lobby_at_every_moment_of_a_game(hall, rig):
    rig.balls = balls_filling((card(1), 18))
    await hall.open_sales()
    await check(hall)
    for player in (0, 1):
        await hall.buy(player)
        await hall.wait(2)
        await check(hall)
    await hall.caller.post(f"{hall.path}/start")
    await check(hall)
    for path, body in (("hold", {"held": True}), ("hold", {"held": False}), ("pace", {"call_seconds": 2})):
        await hall.caller.put(f"{hall.path}/{path}", **body)
        await check(hall)
    await hall.wait(3, heard=False)
    assert (await told(hall))["playing"]["outage"]
    await hall.wait(1)
    for _ in range(18):
        await check(hall)
        await hall.wait(3)
        await check(hall)
        await hall.mark(0, 1)
    heard = [len(await hall.world.events(f"account:{one}")) for one in (1, 2)]
    await hall.wait(3)
    await check(hall)
    assert (await told(hall))["last"]["state"] == "finished"
    assert [len(await hall.world.events(f"account:{one}")) for one in (1, 2)] == [heard[0] + 1, heard[1]]


async def test_sales_are_told_by_timed_work_at_most_every_two_seconds_and_only_when_they_change(hall):
    await hall.open_sales()
    await hall.world.catch_up()
    before, seen = await number(hall), []
    for buys in (True, True, True, False, False, False, False):
        if buys:
            await hall.buy(0)
        await hall.wait(1)
        seen.append(len(await kinds(hall, before)))
    assert (seen, await kinds(hall, before)) == ([0, 1, 1, 2, 2, 2, 2], ["big-pools"] * 2)


async def test_idle_terminals_are_asked_only_when_no_terminal_has_answered_the_call(hall):
    await hall.start()
    await hall.world.catch_up()
    await hall.until_call(1)
    before = await number(hall)
    await hall.world.terminal().put("/big/heard")
    for _ in range(3):
        await hall.wait(1, heard=False)
    assert await kinds(hall, before) == ["big-call"]
    await hall.wait(1, heard=False)
    assert await kinds(hall, before) == ["big-call", "big-unanswered"]
    await hall.world.terminal(number=3).put("/big/heard")
    for _ in range(2):
        await hall.wait(1, heard=False)
    assert await kinds(hall, before) == ["big-call", "big-unanswered", "big-call"]


async def test_a_hall_whose_job_waits_its_turn_on_a_busy_server_has_no_outage(hall):
    other, world = await Hall.open(hall.world, "summit"), hall.world
    for one in (hall, other):
        await one.start()
    await hall.until_call(1)
    for _ in range(2):
        await pass_time(world, 1.4, work=False, watched=False)
        await world.owner.execute(
            "UPDATE due_work SET due_at = '2000-01-01' WHERE (game, job, subject) = ($1, $2, $3)",
            OWNER,
            JOB,
            other.id,
        )
        await world.step()
    await world.catch_up()
    assert "big-outage" not in await kinds(hall, 0)
