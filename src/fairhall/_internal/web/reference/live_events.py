"""Every kind of live event. Each test's events are checked against this list."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    streams: tuple[str, ...]
    data: tuple[str, ...]
    when: str


def _big(when: str, *more: str) -> Kind:
    return Kind(("venue",), ("round_id", "call", *more), when)


KINDS = {
    "offer-changed": Kind(
        ("everyone", "venue"),
        ("game",),
        "Terms, hours, a switch or a stop changed. A null game is every game.",
    ),
    "device-changed": Kind(("device",), (), "It was paired again or revoked."),
    "account-changed": Kind(("account",), (), "Its balance, limits or seat changed away from this screen."),
    "big-programme": Kind(("venue",), (), "The hall's programme changed."),
    "big-sales": _big("A game went on sale, or its unplayed cards were refunded."),
    "big-start": _big("Its cards were sealed."),
    "big-call": _big("A ball was called. A terminal answers with `PUT /big/heard`.", "ball"),
    "big-claim": _big("A card was claimed."),
    "big-pace": _big("The caller changed the pace."),
    "big-hold": _big("The caller held the game."),
    "big-resume": _big("The caller let it go on."),
    "big-outage": _big("The hall lost the game, so the calls hold."),
    "big-restart": _big("The outage is over, and the call's window has started again."),
    "big-finished": _big("It was settled."),
    "big-void": _big("It was voided and refunded."),
    "holdem-sales": Kind(("holdem",), (), "A draw opened or closed."),
    "holdem-street": Kind(
        ("holdem",),
        ("round_id", "draw", "street"),
        "Cards were dealt: 1 the opponents, 2 the flop, 3 the turn, 4 the river.",
    ),
    "holdem-finished": Kind(("holdem",), ("round_id", "draw"), "A draw was settled."),
    "ticket-checked": Kind(
        ("counter",), ("clerk", "ticket"), "A clerk checked a ticket. `ticket` is a `Standing`."
    ),
    "ticket-refused": Kind(("counter",), ("clerk", "sentence"), "A clerk's check was refused."),
    "ticket-paid": Kind(("counter",), ("clerk", "ticket", "cash_cents"), "A clerk paid a ticket."),
}
