"""What comes of a call's window, with no database. Times are in seconds from now."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from fairhall._internal.hall.calling import window_rules

NOW = datetime(2026, 6, 1, 20, tzinfo=UTC)
PLAIN = {"window_ends_at": 0, "watched_at": -1, "lost_at": None, "over_at": None}
NOT_DUE = "not due"

CASES = {
    "an open window is left": ({"window_ends_at": 1}, NOT_DUE),
    "a held one stays open": ({"held": True, "window_ends_at": -60}, NOT_DUE),
    "its end is the next call": ({}, "call"),
    "a winning claim settles": ({"is_won": True}, "settle"),
    "so does the last ball": ({"has_balls_left": False}, "settle"),
    "a call that nobody answered is an outage": ({"heard": False}, "note-outage"),
    "so is a server that stopped": ({"watched_at": -3, "window_ends_at": 1}, "note-outage"),
    "an outage is waited out": ({"lost_at": -120, "heard": False}, None),
    "until a terminal answers": ({"lost_at": -120}, "restart"),
    "a win waits too, since others may share it": ({"lost_at": -5, "heard": False, "is_won": True}, None),
    "too long an outage voids": ({"lost_at": -121}, "give-up"),
    "even one that no server saw": ({"watched_at": -121}, "give-up"),
    "even on the last ball": ({"lost_at": -121, "has_balls_left": False}, "give-up"),
    "but not a game that is won": ({"lost_at": -121, "is_won": True}, "settle"),
    "nor one whose last window has closed": ({"over_at": -200, "watched_at": -200}, "settle"),
}


@pytest.mark.parametrize("case", CASES)
def test_the_end_of_a_window(case):
    given, expected = CASES[case]
    facts = {"heard": True, "held": False, "is_won": False, "has_balls_left": True} | PLAIN | given
    times = {name: NOW + timedelta(seconds=facts[name]) for name in PLAIN if facts[name] is not None}
    window = SimpleNamespace(**facts | times, outage_seconds=120)
    found = NOT_DUE
    if window_rules.is_due(window, NOW):
        found = window_rules.ending(window, NOW, is_won=window.is_won, has_balls_left=window.has_balls_left)
    assert found == expected
