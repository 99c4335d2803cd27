"""What a hall does next between its games. It follows from the state of the evening and the time, and nothing else."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from fairhall._internal.hall.halls import Hall, Session

_STALLED = timedelta(minutes=30)
"""A session that has begun is waited for this long after a game or an intermission, however late it is running."""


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
    last_game_ended_at: datetime | None = None
    """Of the games that the open session has played. This and the next are read only if the day has another session."""
    is_session_sold: bool = True
    """Someone holds cards for a game of the open session that has not started."""


@dataclass(frozen=True)
class BeginIntermission:
    until: datetime


@dataclass(frozen=True)
class SetStart:
    at: datetime | None


Move = (
    Literal["end-session", "put-session-back", "open-sales", "refund", "make-way", "start"]
    | BeginIntermission
    | SetStart
)


def next_move(evening: Evening, now: datetime) -> Move | None:
    """None while there is nothing to do but wait."""
    hall, game = evening.hall, evening.on_sale
    if evening.has_outage:
        return None
    if hall.session and not evening.is_playing and (move := _about_session(evening, hall.session, now)):
        return move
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


def _about_session(evening: Evening, session: Session, now: datetime) -> Move | None:
    """A session that nobody ends must not outlast its day, or stand in the way of another."""
    hall, game, last_ended = evening.hall, evening.on_sale, evening.last_game_ended_at
    if session.business_day < hall.venue.business_day(now):
        return "end-session"
    if (other := hall.next_plan(now)) is None:
        return None
    own_start, other_start = (hall.start_today(at, now) for at in (session.planned_start, other.starts_at))
    if other_start < own_start:
        return None if last_ended or evening.is_session_sold else "put-session-back"
    if game:
        is_stalled = last_ended is None or now >= max(last_ended, game.not_before or last_ended) + _STALLED
        is_over = now >= other_start and game.players < game.least_players and is_stalled
    else:
        # A caller may add games to a session that has run out, until the next one is nearer than its own start.
        is_callers_turn = not hall.programme.is_scheduled and now - own_start < other_start - now
        is_over = not (evening.has_games_queued or is_callers_turn)
    return "end-session" if is_over else None


def _opens_by_itself(evening: Evening, now: datetime) -> bool:
    """Once the day's last session has run out, only the caller puts another game on sale."""
    hall = evening.hall
    if hall.session:
        return evening.has_games_queued
    if hall.todays_session(now) and not evening.is_session_due:
        return False
    return not evening.is_closed and (hall.programme.is_scheduled or evening.is_playing)
