"""Where a ticket stands. A check and a payment both ask this, so they cannot disagree."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from fairhall._internal.accounts import numbers
from fairhall._internal.games.holdem import stored
from fairhall._internal.games.holdem.rules import cards, explain, prizes
from fairhall._internal.games.holdem.rules.cards import Pocket
from fairhall._internal.games.holdem.rules.hands import Hand
from fairhall._internal.games.holdem.rules.prizes import Prize
from fairhall._internal.games.holdem.rules.terms import MOST_SHARES, SHARE_CENTS
from fairhall._internal.games.holdem.stored import Draw
from fairhall._internal.games.holdem.tickets import Ticket
from fairhall._internal.money import Cents, dollars
from fairhall._internal.store import clock
from fairhall._internal.store.database import Store
from fairhall._internal.store.pipeline.stored_answers import PrintedOnce
from fairhall._internal.store.reader import Reader

State = Literal["undrawn", "lost", "won", "paid", "expired", "refundable", "refunded"]


@dataclass(frozen=True)
class HandView:
    category: str
    words: str
    cards: list[str]

    @classmethod
    def of(cls, hand: Hand) -> "HandView":
        return cls(hand.category, explain.describe(hand), cards.names(hand.cards))


@dataclass(frozen=True)
class Showdown:
    board: list[str]
    hand: HandView
    to_beat: HandView
    deciding_place: int | None
    """Which of the five cards parted two hands of one name, counted from 0."""
    explanation: list[str]
    prizes_cents: dict[Prize, Cents]


@dataclass(frozen=True)
class Standing:
    id: int
    draw: int
    serial: int
    round_id: int
    commitment: str
    paper: str | None
    draw_day: date
    draws_at: datetime
    closes_at: datetime
    stake_cents: Cents
    can_raise: bool
    state: State
    sentence: str
    prize_cents: Cents
    last_claim_day: date
    pocket: PrintedOnce[list[str]]
    """Before the draw, only a web ticket's owner is shown it."""
    showdown: Showdown | None


def status_of(ticket: Ticket, draw: Draw, now: datetime) -> Standing:
    pocket = draw.pocket(ticket.serial)
    showdown = _showdown(draw, pocket, ticket.shares) if draw.state == "settled" else None
    prize = Cents(sum(showdown.prizes_cents.values()) if showdown else 0)
    state, sentence = _state(ticket, draw, prize, now)
    return Standing(
        id=ticket.id,
        draw=draw.number,
        serial=ticket.serial,
        round_id=draw.round.id,
        commitment=draw.round.commitment.hex(),
        paper=ticket.last_digits and numbers.masked(ticket.last_digits),
        draw_day=draw.draw_day,
        draws_at=draw.schedule.local(draw.draws_at),
        closes_at=draw.schedule.local(draw.closes_at),
        stake_cents=Cents(ticket.shares * SHARE_CENTS),
        can_raise=draw.is_on_sale(now) and ticket.shares < MOST_SHARES,
        state=state,
        sentence=sentence,
        prize_cents=prize,
        last_claim_day=draw.last_claim_day,
        pocket=cards.names(pocket) if showdown or ticket.control_digest is None else None,
        showdown=showdown,
    )


async def read(db: Reader, store: Store, ticket: Ticket) -> Standing:
    return status_of(ticket, await stored.by_round(db, store, ticket.round_id), await clock.now(db))


def _showdown(draw: Draw, pocket: Pocket, shares: int) -> Showdown:
    table = draw.table
    hand = table.hand(pocket)
    return Showdown(
        board=cards.names(table.board),
        hand=HandView.of(hand),
        to_beat=HandView.of(table.to_beat),
        deciding_place=explain.deciding_place(hand, table.to_beat),
        explanation=explain.explain(table, pocket, draw.awards),
        prizes_cents=prizes.ticket_prizes(draw.awards, pocket, shares),
    )


def _state(ticket: Ticket, draw: Draw, prize: Cents, now: datetime) -> tuple[State, str]:
    if draw.state == "void":
        return _void_state(ticket, draw)
    if draw.state != "settled":
        return "undrawn", f"Draw {draw.number} has not been made yet."
    if not prize:
        return "lost", "This ticket did not win."
    if ticket.paid_at and (venue := ticket.paid_venue):
        where = "credited to your account" if venue.kind == "web" else f"paid at {venue.name}"
        return "paid", f"This ticket won {dollars(prize)}, which was {where} on {venue.when(ticket.paid_at)}."
    last_day = draw.last_claim_day
    if now >= draw.claims_end:
        return (
            "expired",
            f"This ticket from {ticket.venue.name} won {dollars(prize)}, which expired when Draw Day {last_day} ended.",
        )
    return "won", f"This ticket wins {dollars(prize)}. Claim it by the end of Draw Day {last_day}."


def _void_state(ticket: Ticket, draw: Draw) -> tuple[State, str]:
    cancelled = f"Draw {draw.number} was cancelled when the system was restored."
    stake = f"The stake of {dollars(ticket.shares * SHARE_CENTS)}"
    if ticket.paid_at is None:
        return "refundable", f"{cancelled} {stake} is refunded at any counter, on this ticket."
    if (venue := ticket.paid_venue) is None:
        where = "the voucher that bought it" if ticket.control_digest else "your account"
        return "refunded", f"{cancelled} {stake} went back to {where}."
    return "refunded", f"{cancelled} {stake} was refunded at {venue.name} on {venue.when(ticket.paid_at)}."
