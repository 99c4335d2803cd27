"""A matinee and an evening on one day."""

import json

import asyncpg
import pytest

from fairhall._internal.hall import halls
from fairhall._internal.hall.plans import MOST_SESSIONS, Programme
from fairhall._internal.store.install import migrate
from tests.hall.test_sessions import finish, play
from tests.support.games.big import Hall, books
from tests.support.world import refusal

ONE, TWO = [{}], [{}, {}]


@pytest.fixture
async def hall(new_world):
    hall = await Hall.open(await new_world(bingo=True, at="2026-06-01 12:30:00-07:00", idle_seconds=3600))
    await hall.plan(ONE, starts_at="13:00")
    await hall.plan(TWO, starts_at="19:00")
    return hall


def starts(answer):
    return [plan["starts_at"][:5] for plan in (answer["plans"]["mon"], *answer["later_plans"].get("mon", []))]


async def opened(hall):
    """The session's id, how many games it has, and when its first may start."""
    lobby = await (await hall.world.staff("harbour-caller")).get("/big")
    return lobby["session"]["id"], lobby["session"]["games"], lobby["selling"]["not_before"][11:16]


async def test_a_day_keeps_each_session_that_is_saved_and_one_can_be_moved_or_removed(hall):
    assert starts(await hall.plan(ONE, starts_at="00:30")) == ["13:00", "19:00", "00:30"]
    assert starts(await hall.plan(ONE, starts_at="20:00", replaces="13:00")) == ["19:00", "20:00", "00:30"]
    assert starts(await hall.plan([], starts_at="19:00")) == ["20:00", "00:30"]
    for hour in range(10, 8 + MOST_SESSIONS):
        await hall.plan(ONE, starts_at=f"{hour}:00")
    another = {"weekdays": ["tue", "mon"], "starts_at": "09:00", "games": ONE}
    assert refusal(await hall.supervisor.send("PUT", "/big/halls/1/plans", another)) == (
        422,
        "too-many-sessions",
    )
    cleared = await hall.plan([])
    assert cleared["plans"] == cleared["later_plans"] == {}


async def test_a_caller_plays_both_and_each_has_its_own_report(hall):
    for session_id, games, start in ((1, 1, "13:00"), (2, 2, "19:00")):
        await hall.open_sales()
        assert await opened(hall) == (session_id, games, start)
        for player in hall.players:
            await player.post(f"/big/sessions/{session_id}/cards", cards=3, total_cents=150 * games)
        await play(hall)
        report = await hall.caller.post(f"/big/sessions/{session_id}/end")
        assert [game["sales_cents"] for game in report["games"]] == [300, 0][:games]
    days = [one["business_day"] for one in await hall.supervisor.items("/big/halls/1/sessions")]
    assert days == ["2026-06-01"] * 2 and "stakes" not in await books(hall.world)
    await hall.open_sales()
    assert (await hall.caller.get("/big"))["session"] is None


async def test_a_timed_hall_goes_from_one_to_the_next_with_nobody_at_the_console(hall):
    await hall.world.write(halls.set_programme, hall.id, Programme(break_seconds=20))
    await hall.wait(31)
    for player in hall.players:
        await player.post("/big/sessions/1/cards", cards=3, total_cents=150)
    hall.game_id = (await hall.view("selling"))["id"]
    await hall.world.run_to("2026-06-01 13:00-07")
    await finish(hall)
    assert await opened(hall) == (2, 2, "19:00")


async def test_a_matinee_that_never_had_enough_players_is_refunded_when_the_evening_is_due(hall):
    await hall.world.write(halls.set_programme, hall.id, Programme(break_seconds=20))
    await hall.wait(31)
    await hall.players[0].post("/big/sessions/1/cards", cards=3, total_cents=150)
    await hall.world.run_to("2026-06-01 19:00-07")
    assert await opened(hall) == (2, 2, "19:00") and "stakes" not in await books(hall.world)


@pytest.mark.parametrize("moved_to", ["13:30", "20:00"])
async def test_moving_the_matinee_once_it_has_opened_neither_repeats_it_nor_loses_the_evening(hall, moved_to):
    await hall.open_sales()
    await hall.plan(ONE, starts_at=moved_to, replaces="13:00")
    await hall.caller.post("/big/sessions/1/end")
    await hall.open_sales()
    assert await opened(hall) == (2, 2, "19:00")


async def test_a_time_that_is_mistyped_and_put_right_does_not_play_the_session_twice(hall):
    await hall.plan([], starts_at="13:00")
    await hall.open_sales()
    await hall.plan(TWO, starts_at="07:30", replaces="19:00")
    await hall.plan(TWO, starts_at="19:30", replaces="07:30")
    await hall.caller.post("/big/sessions/1/end")
    await hall.open_sales()
    assert (await hall.caller.get("/big"))["session"] is None


async def test_a_matinee_that_is_added_after_the_evening_has_opened_comes_first_and_the_evening_follows(hall):
    await hall.plan([], starts_at="13:00")
    await hall.world.write(halls.set_programme, hall.id, Programme(break_seconds=20))
    await hall.wait(31)
    assert await opened(hall) == (1, 2, "19:00")
    await hall.plan(ONE, starts_at="13:00")
    await hall.wait(1)
    assert await opened(hall) == (2, 1, "13:00")
    await hall.caller.post("/big/sessions/2/end")
    await hall.wait(1)
    assert await opened(hall) == (3, 2, "19:00")


async def test_a_matinee_that_runs_late_is_not_ended_between_two_of_its_games(hall):
    await hall.plan(TWO, starts_at="13:00")
    await hall.plan(ONE, starts_at="13:01", replaces="19:00")
    await hall.open_sales()
    for player in range(2):
        await hall.buy(player)
    await hall.world.run_to("2026-06-01 13:00-07")
    await play(hall)
    await hall.wait(29 * 60)
    assert (await hall.caller.get("/big"))["session"]["id"] == 1
    await hall.wait(60)
    assert (await hall.caller.get("/big"))["session"] is None


async def test_the_upgrade_keeps_a_halls_plans_pools_and_job_and_does_not_repeat_todays_session(new_database):
    url = (await new_database("template0")).owner_url
    with migrate.as_owner(url, "migrated") as connection:
        migrate.upgrade(connection, "0013", None)
    games = [{"kind": "Early bird", "intermission_minutes": 0}, {"kind": None, "intermission_minutes": 10}]
    owner = await asyncpg.connect(url)
    try:
        await owner.execute(
            f"""INSERT INTO venues (kind, name, time_zone, day_starts_at) VALUES ('hall', 'Old Hall', 'UTC', '04:00');
            INSERT INTO big_halls (venue_id, carried, plans)
            VALUES (1, '{{"part1": 7}}', '{json.dumps({"mon": {"starts_at": "19:00:00", "games": games}})}');
            INSERT INTO big_sessions (hall_id, business_day, opened_at) VALUES (1, '2026-06-01', now());
            INSERT INTO due_work VALUES ('big', 'advance', 1, now()), ('big', 'expire', 1, now())"""
        )
        migrate.migrate(url)
        plans, carried, start, jobs = await owner.fetchrow(
            """SELECT plans, carried, planned_start::text, ARRAY(SELECT game || ' ' || job FROM due_work)
               FROM halls, big_pools, hall_sessions"""
        )
    finally:
        await owner.close()
    assert json.loads(plans) == {
        "mon": [{"starts_at": "19:00:00", "games": [g | {"game": "big"} for g in games]}]
    }
    assert (json.loads(carried), start) == ({"part1": 7}, "19:00:00")
    assert {"big expire", "hall advance"} <= set(jobs) and "big advance" not in jobs
