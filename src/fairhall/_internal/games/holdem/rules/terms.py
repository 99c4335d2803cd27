"""Prices and limits (2, 6, 11), and the figures that the conditions leave to the operator."""

from dataclasses import dataclass

from fairhall._internal.money import Cents, dollars
from fairhall._internal.refusals import Malformed, Refusal

SHARE_CENTS = 200
MOST_SHARES = 5
MOST_HANDS = 5
MOST_DRAWS = 5


@dataclass(frozen=True)
class Terms:
    """Rates are in basis points of sales."""

    interval_seconds: int = 360
    cutoff_seconds: int = 15
    street_seconds: int = 5
    """The pause between one part of the deal and the next."""
    pool_rate: int = 6000
    jackpot_rate: int = 500
    commission_rate: int = 500
    jackpot_restart_cents: int = 100_000
    tickets_per_account: int = 25


def slip_price(hands: int, draws: int) -> Cents:
    if not (1 <= hands <= MOST_HANDS and 1 <= draws <= MOST_DRAWS):
        raise Malformed("slip-size", f"A slip has 1 to {MOST_HANDS} hands, for 1 to {MOST_DRAWS} draws.")
    return Cents(hands * draws * SHARE_CENTS)


def check_shares(shares: int) -> None:
    if not 1 <= shares <= MOST_SHARES:
        raise Malformed("share-count", f"A ticket has 1 to {MOST_SHARES} shares, not {shares}.")


def raise_price(shares: int, new_stake: int) -> Cents:
    """What it costs to bring a ticket's whole stake to this amount."""
    if new_stake % SHARE_CENTS or new_stake > MOST_SHARES * SHARE_CENTS:
        step, most = dollars(SHARE_CENTS), dollars(MOST_SHARES * SHARE_CENTS)
        raise Malformed("raise-size", f"A stake goes up in steps of {step}, to {most} at most.")
    if new_stake <= shares * SHARE_CENTS:
        raise Refusal("not-a-raise", f"This ticket's stake is already {dollars(shares * SHARE_CENTS)}.")
    return Cents(new_stake - shares * SHARE_CENTS)


def check(terms: Terms) -> None:
    if terms.pool_rate + terms.jackpot_rate + terms.commission_rate > 10_000:
        raise Malformed(
            "rates", "The pool, the jackpot and commission cannot take more than all of the sales."
        )
    if terms.interval_seconds < terms.cutoff_seconds + 5 * terms.street_seconds:
        raise Malformed(
            "interval", "The interval must leave time for the cut-off and five pauses of the deal."
        )
