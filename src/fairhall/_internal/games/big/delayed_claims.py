"""The claims that a game was settled without, and what each payment for them comes to."""

from dataclasses import dataclass
from typing import NamedTuple

from fairhall._internal.games.big import stored
from fairhall._internal.games.big.rules import delayed, prizes
from fairhall._internal.games.big.rules.claims import Claim
from fairhall._internal.games.big.rules.prizes import Prize
from fairhall._internal.games.big.stored import Stored
from fairhall._internal.proof.record import Header
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query


@dataclass(frozen=True)
class Payment:
    number: int
    """From 1, within its game. The settlement counts as 0."""
    is_made: bool
    claims: list[Claim]
    prizes: list[Prize]
    owners: dict[int, int]
    """Each card's account."""


class _Row(NamedTuple):
    payment: int | None
    call: int
    serial: int
    marked: list[int]


_OF_GAME = Query[_Row, int](
    """SELECT payment, call, serial, marked FROM big_delayed_claims
       WHERE round_id = $1 ORDER BY payment NULLS LAST, call, serial"""
)


async def payments(db: Reader, game: Stored) -> list[Payment]:
    """In order. Only the last can be yet to be made. The amounts are not stored, since they follow from the claims."""
    if not (game.has_delayed_claim and game.state == "finished" and game.header):
        return []
    groups: dict[int | None, list[Claim]] = {}
    for payment, call, serial, marked in await db.all(_OF_GAME(game.id)):
        groups.setdefault(payment, []).append(Claim(call, serial, frozenset(marked)))
    if not groups:
        return []
    held, (settled, _) = await stored.cards(db, game.id), await stored.claimed(db, game)
    owners = {card.serial: card.account_id for card in held}
    pools_in = Header.model_validate_json(game.header).pools_in
    due = delayed.payments(
        game.terms,
        cards={card.serial: card.numbers for card in held},
        owners=owners,
        balls=game.balls,
        at_stake=prizes.fund(game.terms, pools_in, len(held) * game.terms.price_cents),
        settled=settled,
        delayed=list(groups.values()),
    )
    return [
        Payment(number=place + 1, is_made=made is not None, claims=claimed, prizes=due[place], owners=owners)
        for place, (made, claimed) in enumerate(groups.items())
    ]


async def paid(db: Reader, game: Stored) -> list[Prize]:
    return [prize for payment in await payments(db, game) if payment.is_made for prize in payment.prizes]
