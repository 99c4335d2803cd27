"""What a game has paid after some balls, and whether it is over."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairhall._internal.games.starship.rules.patterns import LAYOUT
from fairhall._internal.games.starship.rules.tables import Table
from fairhall._internal.money import Cents
from fairhall._internal.rules.bingo import Card, call_numbers

MOST_IN_A_RUN = 12
"""So that a terminal which loses its power shows no more than this many balls again."""


@dataclass(frozen=True)
class Win:
    card: int
    call: int
    prize_cents: Cents


@dataclass(frozen=True)
class Outcome:
    wins: tuple[Win, ...]
    """In the order of the cards, not of the calls."""
    last_call: int | None
    """The call that ends the game, once it has come: the last tier's (3l), or the last card's win."""


def outcome(table: Table, cards: Sequence[Card], balls: Sequence[int]) -> Outcome:
    """Judge the balls shown so far. A win stops that card alone, since each card can be paid (5)."""
    calls = call_numbers(balls[: table.last_call])
    completed = [table.pattern.completed_on(card, calls) for card in cards]
    wins = tuple(Win(card, call, table.prize_on(call)) for card, call in enumerate(completed) if call)
    if len(wins) == len(cards):
        return Outcome(wins, max(win.call for win in wins))
    return Outcome(wins, table.last_call if len(balls) >= table.last_call else None)


def run_end(whole: Outcome, call: int) -> int:
    """The last call that may be sent along with this one. None after it, up to there, wins or ends the game."""
    stops = [win.call for win in whole.wins if win.call > call]
    return max(call, min(*stops, whole.last_call or 0, call + MOST_IN_A_RUN + 1) - 1)


def flashing(cards: Sequence[Card], balls: Sequence[int], wins: Sequence[Win]) -> list[int]:
    """The cards still in play that hold the newest ball (3i)."""
    done = {win.card for win in wins if win.call < len(balls)}
    return [place for place, card in enumerate(cards) if place not in done and balls[-1] in card]


def check_possible(table: Table, cards: Sequence[Card], balls: Sequence[int]) -> None:
    table.stake(len(cards))
    for place, card in enumerate(cards):
        LAYOUT.check_card(card, f"Card {place}")
    LAYOUT.check_balls(balls)
