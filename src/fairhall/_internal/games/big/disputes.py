"""One player's game, call by call, for a supervisor. It answers "I marked in time"."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from fairhall._internal.accounts import accounts
from fairhall._internal.games.big import delayed_claims, halls, stored, terminal_presence, views
from fairhall._internal.games.big.rules.claims import JACKPOT
from fairhall._internal.games.big.stored import GameRow, Stored
from fairhall._internal.games.big.views import BigGame, OwnCard, PrizeView
from fairhall._internal.money import dollars
from fairhall._internal.refusals import NotFound
from fairhall._internal.rules.bingo import call_numbers
from fairhall._internal.staff.members import Staff
from fairhall._internal.store.database import Store
from fairhall._internal.store.sql import Query


@dataclass(frozen=True)
class GameMoment:
    call: int
    at: datetime
    kind: str
    marks: dict[int, list[int]] | None


@dataclass(frozen=True)
class Replay:
    game_numbers: list[int]
    """The numbers of the account's latest games."""
    game: BigGame
    moments: list[GameMoment]
    findings: list[str]


class _MomentRow(NamedTuple):
    call: int
    at: datetime
    kind: str
    marks: Any | None


_MOMENTS = Query[_MomentRow, int, int](
    """SELECT call, at, kind, marks FROM big_moments
       WHERE round_id = $1 AND (account_id IS NULL OR account_id = $2) AND kind <> 'sales' ORDER BY id"""
)


_DELAYS = ("delayed", "passed-over")
_BY_NUMBER = Query[GameRow, int, int](f"{stored.SELECT} hall_id = $1 AND number = $2")


async def replay(store: Store, supervisor: Staff, typed: str, number: int | None) -> Replay:
    account = await accounts.find(store, supervisor.workplace, typed)
    async with store.snapshot() as tx:
        hall = await halls.get(tx, account.venue.id)
        latest = await views.played_by(tx, store, account.id, ("playing", "finished", "void"))
        chosen = (
            latest[:1] if number is None else await stored.read(tx, store, _BY_NUMBER(hall.venue.id, number))
        )
        view = await views.game_view(tx, hall, chosen[0], account.id, hall.carried) if chosen else None
        if view is None or not view.cards:
            raise NotFound("unknown-game", "This account has no cards in such a game of BIG Bingo.")
        rows = await tx.all(_MOMENTS(view.id, account.id))
        gaps = (await terminal_presence.gaps(tx, chosen[0]))[account.id]
        is_paid_up = all(payment.is_made for payment in await delayed_claims.payments(tx, chosen[0]))
    moments = [
        GameMoment(call, hall.venue.local(at), kind, marks and {int(s): marks[s] for s in marks})
        for call, at, kind, marks in rows
    ]
    findings = [
        found
        for prize in view.prizes
        for card in view.cards
        if (found := _finding(chosen[0], prize, card, moments))
    ]
    findings += [
        f"A mark came at {_time(m.at)}, after the game had ended." for m in moments if m.kind == "late"
    ]
    findings = findings or ["No card of theirs had a pattern while it was open."]
    delays = [
        f"A claim reached the server during call {m.call}, and the server did not record it until {_time(m.at)}. "
        + ("It counted for that call." if m.kind == "delayed" else _outcome(view, m.call, is_paid_up))
        for m in moments
        if m.kind in _DELAYS
    ]
    findings += [_describe_gap(gap, moments) for gap in gaps]
    findings += [
        f"A spoken claim at {_time(m.at)}, during call {m.call}, was checked and was false."
        for m in moments
        if m.kind == "false-claim"
    ]
    return Replay([game.number for game in latest], view, moments, delays + findings)


def _outcome(game: BigGame, call: int, is_paid_up: bool) -> str:
    """Of a claim that was recorded after its game had ended."""
    if game.state == "void":
        return "The game had been voided, so nothing was paid."
    paid = [prize.prize_cents for card in game.cards for prize in card.delayed_prizes if prize.call == call]
    if paid:
        return f"The game had been settled without it, so the reserve paid the {dollars(sum(paid))} that it was due."
    rest = "it was due nothing more" if is_paid_up else "what it is due is about to be paid"
    return f"The game had been settled without it, and {rest}."


def _describe_gap(gap: terminal_presence.Gap, moments: list[GameMoment]) -> str:
    began = next(m.at for m in moments if m.kind == "call" and m.call == gap.first_call)
    calls = f"call {gap.first_call}"
    if gap.last_call > gap.first_call:
        calls = f"calls {gap.first_call} to {gap.last_call}"
    what = "Their terminal was cut off" if gap.why == "cut-off" else "They were signed out"
    return f"{what} for {calls}, from {_time(began)}."


def _finding(game: Stored, prize: PrizeView, card: OwnCard, moments: list[GameMoment]) -> str | None:
    """For a card that had the pattern in time to win: what became of it."""
    complete = prize.pattern.completed_on(card.numbers, call_numbers(game.balls))
    closed_on = prize.winners[0].call if prize.winners and prize.name != JACKPOT else prize.within_calls
    if prize.name == JACKPOT:
        closed_on = game.terms.levels[-1].within_calls
    if game.state == "finished":
        closed_on = min(closed_on or len(game.balls), len(game.balls))
    if complete is None or complete > (closed_on or complete):
        return None
    marks = [(number, m) for m in moments if m.marks for number in m.marks.get(card.serial, ())]
    marked_on = prize.pattern.completed_on(card.numbers, call_numbers([number for number, _ in marks]))
    story = f"Card {card.serial} had {prize.name.replace('part', 'Part ').title()} on call {complete}, "
    if marked_on is None:
        story += "and was never fully marked."
    else:
        last = marks[marked_on - 1][1]
        # A delayed mark's time is when it was recorded, which is not when it came.
        is_delayed = any(m.kind in _DELAYS and m.call == last.call for m in moments)
        when = "" if is_delayed else f"at {_time(last.at)}, "
        story += f"and its last mark came {when}during call {last.call}."
    won = sum(winner.prize_cents for winner in prize.winners if winner.serial == card.serial)
    if delayed := sum(one.prize_cents for one in card.delayed_prizes if one.name == prize.name):
        return f"{story} It won {dollars(won + delayed)}, of which the reserve paid {dollars(delayed)}."
    if any(winner.serial == card.serial for winner in prize.winners):
        return f"{story} It won {dollars(won)}."
    if game.state == "void":
        return f"{story} The game was voided, so nothing was paid."
    closing = next((m for m in moments if closed_on and (m.call > closed_on or m.kind == "finished")), None)
    return f"{story} That prize closed with call {closed_on}, at {_time(closing.at)}." if closing else story


def _time(moment: datetime) -> str:
    return f"{moment:%H:%M:%S.%f}"[:-3]
