"""What the screens are told, so that they need not ask."""

from tests.support.games.holdem import at, buy, raising


async def told(world):
    """The lobby, as a screen has it that has only listened."""
    for kind, data in await world.events("holdem"):
        if kind == "holdem-lobby":
            lobby = data["lobby"]
        elif kind == "holdem-pools":
            lobby["jackpot_cents"] = data["jackpot_cents"]
            lobby["coming"] = [
                draw | pool for draw, pool in zip(lobby["coming"], data["coming"], strict=True)
            ]
    return lobby


async def test_a_screen_that_only_listens_has_the_lobby_at_every_moment_of_a_draw(world):
    moment = {"now": None, "event_number": None}
    for time in ("00:10", "00:45", "01:00", "01:05", "01:10", "01:15", "01:20", "01:25"):
        await buy(await world.staff("anchor-clerk"), first_draw=1 if time == "00:10" else 2)
        await world.run_to(at(f"20:{time}"))
        assert await told(world) | moment == await world.caller().get("/holdem") | moment, time


async def test_sales_are_told_by_timed_work_at_most_every_four_seconds_and_only_when_they_change(world):
    before, seen = (await world.caller().get("/holdem"))["event_number"], []
    [ticket] = await buy(await world.staff("anchor-clerk"))
    for second in (7, 9, 11, 13, 20, 30):
        if second == 11:
            await (await world.staff("anchor-clerk")).post(
                "/holdem/raises", **raising(ticket, 400), age_confirmed=True
            )
        await world.run_to(at(f"20:00:{second:02}"))
        seen.append([data["coming"][0]["pool_cents"] for _, data in await world.events("holdem", before)])
    assert seen == [[], [120], [120], [120, 240], [120, 240], [120, 240]]
