"""What a hall does next between games, with no database. The business day is Monday 1 June 2026, from 04:00."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta

import pytest

from fairhall._internal.hall.halls import Hall, Session
from fairhall._internal.hall.next_move import BeginIntermission, Evening, OnSale, SetStart, next_move
from fairhall._internal.hall.plans import PlannedGame, Programme, SessionPlan, with_plan
from fairhall._internal.venues.venues import Venue

VENUE = Venue(id=1, kind="hall", name="Harbour Hall", time_zone="America/Vancouver", day_starts_at=time(4))
MONDAY = date(2026, 6, 1)
BY_CALLER, TIMED = Programme(), Programme(break_seconds=20)


def at(clock):
    hour = time.fromisoformat(clock)
    return datetime.combine(MONDAY + timedelta(days=hour < time(4)), hour, VENUE.zone)


def session(start=None, ended=False, day=MONDAY):
    return Session(1, day, start and time.fromisoformat(start), at("16:00") if ended else None)


def hall(programme=BY_CALLER, latest=None, starts=()):
    day = [{"starts_at": start, "games": [{"game": "big"}]} for start in starts]
    opened = [latest.planned_start] if latest else []
    return Hall(VENUE, programme, {"mon": day} if day else {}, latest, opened)


def on_sale(players=2, **more):
    return OnSale(players=players, least_players=2, **more)


NOW = at("20:00")
DUE, LATER, SOON = at("19:59"), at("20:30"), at("20:00:20")
OPEN, ENDED, YESTERDAYS = session(), session(ended=True), session(day=date(2026, 5, 31))

WITH_NOTHING_ON_SALE = {
    "a caller's hall waits": (hall(), {}, None),
    "the next game opens as one starts": (hall(), {"is_playing": True}, "open-sales"),
    "a timed hall opens by itself": (hall(TIMED), {}, "open-sales"),
    "not while the game is closed": (hall(TIMED), {"is_closed": True}, None),
    "not during an outage": (hall(TIMED), {"is_playing": True, "has_outage": True}, None),
    "a session's next game comes up": (hall(latest=OPEN), {"has_games_queued": True}, "open-sales"),
    "a session that has run out rests": (hall(TIMED, OPEN), {}, None),
    "after the day's last session it rests": (hall(TIMED, ENDED), {}, None),
    "the day's next session opens": (hall(TIMED, ENDED), {"is_session_due": True}, "open-sales"),
    "unless the caller opens it": (hall(latest=ENDED), {"is_session_due": True}, None),
    "yesterday's session is ended": (hall(latest=YESTERDAYS), {}, "end-session"),
    "but not under a game in play": (hall(latest=YESTERDAYS), {"is_playing": True}, None),
}
WITH_A_GAME_ON_SALE = {
    "a caller's game waits": (hall(), on_sale(), {}, None),
    "a timed game is given its start": (hall(TIMED), on_sale(), {}, SetStart(SOON)),
    "never before the session's time": (hall(TIMED), on_sale(not_before=LATER), {}, SetStart(LATER)),
    "it waits for that start": (hall(TIMED), on_sale(starts_at=LATER), {}, None),
    "and then starts": (hall(TIMED), on_sale(starts_at=DUE), {}, "start"),
    "not over a game in play": (hall(TIMED), on_sale(starts_at=DUE), {"is_playing": True}, None),
    "too few players put it off": (hall(TIMED), on_sale(1, starts_at=DUE), {}, SetStart(SOON)),
    "so does closing time": (hall(TIMED), on_sale(starts_at=DUE), {"is_closed": True}, SetStart(SOON)),
    "an intermission comes first": (hall(), on_sale(intermission_minutes=30), {}, BeginIntermission(LATER)),
    "and only once": (hall(), on_sale(intermission_minutes=30, not_before=LATER), {}, None),
    "a stop refunds during play": (
        hall(),
        on_sale(),
        {"has_stopped_cards": True, "is_playing": True},
        "refund",
    ),
    "an empty game gives way to a session": (hall(), on_sale(0), {"is_session_due": True}, "make-way"),
    "one with a player does not": (hall(), on_sale(1), {"is_session_due": True}, None),
}


@pytest.mark.parametrize("case", WITH_NOTHING_ON_SALE)
def test_with_nothing_on_sale(case):
    place, facts, move = WITH_NOTHING_ON_SALE[case]
    assert next_move(Evening(hall=place, **facts), NOW) == move


@pytest.mark.parametrize("case", WITH_A_GAME_ON_SALE)
def test_with_a_game_on_sale(case):
    place, game, facts, move = WITH_A_GAME_ON_SALE[case]
    assert next_move(Evening(hall=place, on_sale=game, **facts), NOW) == move


@pytest.mark.parametrize(
    ("programme", "now", "facts", "is_ended"),
    [
        (TIMED, "14:00", {}, True),
        (TIMED, "14:00", {"has_games_queued": True}, False),
        (TIMED, "19:30", {"is_playing": True}, False),
        (BY_CALLER, "15:59", {}, False),
        (BY_CALLER, "16:00", {}, True),
        (TIMED, "18:59", {"on_sale": on_sale(1)}, False),
        (TIMED, "19:00", {"on_sale": on_sale(1)}, True),
        (TIMED, "19:30", {"on_sale": on_sale(2)}, False),
        (TIMED, "19:30", {"on_sale": on_sale(0), "last_game_ended_at": at("19:01")}, False),
        (TIMED, "19:30", {"on_sale": on_sale(0), "last_game_ended_at": at("19:00")}, True),
        (
            TIMED,
            "19:30",
            {"on_sale": on_sale(0, not_before=at("19:20")), "last_game_ended_at": at("18:00")},
            False,
        ),
    ],
)
def test_a_matinee_gives_way_to_the_evening_only_once_it_cannot_go_on(programme, now, facts, is_ended):
    evening = Evening(hall=hall(programme, session("13:00"), ["13:00", "19:00"]), **facts)
    assert (next_move(evening, at(now)) == "end-session") == is_ended


@pytest.mark.parametrize(
    ("facts", "move"),
    [
        ({"is_session_sold": False}, "put-session-back"),
        ({"is_session_sold": True}, None),
        ({"is_session_sold": False, "last_game_ended_at": at("12:00")}, None),
    ],
)
def test_an_evening_gives_way_to_a_new_matinee_only_if_nobody_has_bought_or_played_it(facts, move):
    evening = Evening(
        hall=hall(latest=session("19:00"), starts=["13:00", "19:00"]), on_sale=on_sale(1), **facts
    )
    assert next_move(evening, at("13:05")) == move


@pytest.mark.parametrize(
    ("latest", "now", "start"),
    [
        (None, "04:00", "13:00"),
        (None, "15:59", "13:00"),
        (None, "16:01", "19:00"),
        (replace(YESTERDAYS, planned_start=time(19)), "09:00", "13:00"),
        (session("13:00", ended=True), "13:05", "19:00"),
        (session("19:00", ended=True), "20:00", "00:30"),
        (session("00:30", ended=True), "02:00", None),
        (ENDED, "18:00", None),
    ],
)
def test_the_next_session_is_the_nearest_that_has_not_had_its_turn(latest, now, start):
    found = hall(latest=latest, starts=["00:30", "13:00", "19:00"]).next_plan(at(now))
    assert (found and f"{found.starts_at:%H:%M}") == start


@pytest.mark.parametrize(
    ("before", "new", "replaces", "has_games", "after"),
    [
        ([13], 19, None, True, [13, 19]),
        ([13, 19], 19, None, True, [13, 19]),
        ([13, 19], 14, 13, True, [19, 14]),
        ([13, 19], 13, None, False, [19]),
        ([13, 19], None, None, False, []),
        ([13, 19], None, None, True, [None]),
        ([None], 19, None, True, [19]),
    ],
)
def test_saving_a_session_keeps_those_at_other_times(before, new, replaces, has_games, after):
    games = (PlannedGame("big"),)
    day = [SessionPlan(games, hour and time(hour)) for hour in before]
    saved = with_plan(day, SessionPlan(games * has_games, new and time(new)), replaces and time(replaces))
    assert [plan.starts_at and plan.starts_at.hour for plan in saved] == after
