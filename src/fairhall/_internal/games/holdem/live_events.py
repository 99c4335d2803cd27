"""The live events of the draws, and of a counter's display."""

from fairhall._internal.store.events import EventKind

KINDS = {
    "holdem-sales": EventKind(("holdem",), (), "A draw opened or closed."),
    "holdem-street": EventKind(
        ("holdem",),
        ("round_id", "draw", "street"),
        "Cards were dealt: 1 the opponents, 2 the flop, 3 the turn, 4 the river.",
    ),
    "holdem-finished": EventKind(("holdem",), ("round_id", "draw"), "A draw was settled."),
    "ticket-checked": EventKind(
        ("counter",), ("clerk", "ticket"), "A clerk checked a ticket. `ticket` is a `Standing`."
    ),
    "ticket-refused": EventKind(("counter",), ("clerk", "sentence"), "A clerk's check was refused."),
    "ticket-paid": EventKind(("counter",), ("clerk", "ticket", "cash_cents"), "A clerk paid a ticket."),
}
