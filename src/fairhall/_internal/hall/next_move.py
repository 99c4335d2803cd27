"""What a hall does next between its games. It follows from the state of the evening and the time, and nothing else."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from fairhall._internal.hall.halls import Hall, Session


@dataclass(frozen=True, kw_only=True)
class OnSale:
    """The game whose turn is next."""

    players: int
    least_players: int
    starts_at: datetime | None = None
    intermission_minutes: int = 0
    not_before: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class Evening:
    hall: Hall
    is_playing: bool = False
    has_outage: bool = False
    on_sale: OnSale | None = None
    is_closed: bool = False
    """The game on sale, or the one that would be opened, may not be played here now."""
    has_stopped_cards: bool = False
    """Cards are held for a game that has not started, and its sales have been stopped."""
    has_games_queued: bool = False
    """With nothing on sale, the session has a game that can be put on sale."""
    is_session_due: bool = False
    """No session is open, and today has another to come with games that the hall may still play."""


@dataclass(frozen=True)
class BeginIntermission:
    until: datetime


@dataclass(frozen=True)
class SetStart:
    at: datetime | None


Move = Literal["end-session", "open-sales", "refund", "make-way", "start"] | BeginIntermission | SetStart


def next_move(evening: Evening, now: datetime) -> Move | None:
    """None while there is nothing to do but wait."""
    hall, game = evening.hall, evening.on_sale
    if evening.has_outage:
        return None
    if hall.session and not evening.is_playing and _is_over(evening, hall.session, now):
        return "end-session"
    if game is None:
        return "open-sales" if _opens_by_itself(evening, now) else None
    if evening.has_stopped_cards:
        return "refund"
    if evening.is_playing:
        return None
    if evening.is_session_due and not game.players:
        return "make-way"  # It is a standard game that nobody wants, and it would hold the session back.
    if game.intermission_minutes and game.not_before is None:
        return BeginIntermission(now + timedelta(minutes=game.intermission_minutes))
    if game.starts_at and now < game.starts_at:
        return None
    if game.starts_at and not evening.is_closed and game.players >= game.least_players:
        return "start"
    starts_at = hall.programme.next_start(hall.venue, now, game.not_before)
    return None if starts_at == game.starts_at else SetStart(starts_at)


def _is_over(evening: Evening, session: Session, now: datetime) -> bool:
    """A session that nobody ends must not outlast its day, or stand in the way of the day's next."""
    hall, game = evening.hall, evening.on_sale
    if session.business_day < hall.venue.business_day(now):
        return True
    if (following := hall.next_plan(now)) is None:
        return False
    own_start, next_start = (hall.start_today(at, now) for at in (session.planned_start, following.starts_at))
    if game:
        return now >= next_start and game.players < game.least_players
    # A caller may add games to a session that has run out, until the next one is nearer than its own start.
    is_callers_turn = not hall.programme.is_scheduled and now - own_start < next_start - now
    return not evening.has_games_queued and not is_callers_turn


def _opens_by_itself(evening: Evening, now: datetime) -> bool:
    """Once the day's last session has run out, only the caller puts another game on sale."""
    hall = evening.hall
    if hall.session:
        return evening.has_games_queued
    if hall.todays_session(now) and not evening.is_session_due:
        return False
    return not evening.is_closed and (hall.programme.is_scheduled or evening.is_playing)
