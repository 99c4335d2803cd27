"""What became of each pattern that a player had, for the dispute replay."""

from dataclasses import dataclass

from fairhall._internal.games.big import delayed_claims
from fairhall._internal.games.big.rules.claims import JACKPOT
from fairhall._internal.games.big.stored import Stored
from fairhall._internal.games.big.views import BigGame, OwnCard, PrizeView
from fairhall._internal.hall.disputes import exact_time
from fairhall._internal.hall.shapes import Dispute, GameMoment
from fairhall._internal.money import dollars
from fairhall._internal.rules.bingo import call_numbers
from fairhall._internal.store.reader import Reader


@dataclass(frozen=True, kw_only=True)
class Replay(Dispute):
    game: BigGame


_DELAYS = ("delayed", "passed-over")


async def explain(db: Reader, game: Stored, view: BigGame, moments: list[GameMoment]) -> list[str]:
    is_paid_up = all(payment.is_made for payment in await delayed_claims.payments(db, game))
    delays = [
        f"A claim reached the server during call {m.call}, and the server did not record it until {exact_time(m.at)}. "
        + ("It counted for that call." if m.kind == "delayed" else _outcome(view, m.call, is_paid_up))
        for m in moments
        if m.kind in _DELAYS
    ]
    findings = [
        found
        for prize in view.prizes
        for card in view.cards
        if (found := _finding(game, prize, card, moments))
    ]
    findings += [
        f"A mark came at {exact_time(m.at)}, after the game had ended." for m in moments if m.kind == "late"
    ]
    return delays + (findings or ["No card of theirs had a pattern while it was open."])


def _outcome(game: BigGame, call: int, is_paid_up: bool) -> str:
    """Of a claim that was recorded after its game had ended."""
    if game.state == "void":
        return "The game had been voided, so nothing was paid."
    paid = [prize.prize_cents for card in game.cards for prize in card.delayed_prizes if prize.call == call]
    if paid:
        return f"The game had been settled without it, so the reserve paid the {dollars(sum(paid))} that it was due."
    rest = "it was due nothing more" if is_paid_up else "what it is due is about to be paid"
    return f"The game had been settled without it, and {rest}."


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
        when = "" if is_delayed else f"at {exact_time(last.at)}, "
        story += f"and its last mark came {when}during call {last.call}."
    won = sum(winner.prize_cents for winner in prize.winners if winner.serial == card.serial)
    if delayed := sum(one.prize_cents for one in card.delayed_prizes if one.name == prize.name):
        return f"{story} It won {dollars(won + delayed)}, of which the reserve paid {dollars(delayed)}."
    if any(winner.serial == card.serial for winner in prize.winners):
        return f"{story} It won {dollars(won)}."
    if game.state == "void":
        return f"{story} The game was voided, so nothing was paid."
    closing = next((m for m in moments if closed_on and (m.call > closed_on or m.kind == "finished")), None)
    return (
        f"{story} That prize closed with call {closed_on}, at {exact_time(closing.at)}." if closing else story
    )
