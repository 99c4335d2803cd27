"""How a BIG game's cards and balls derive from its seed, and what its record holds."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated

from pydantic import BaseModel, Field, StrictInt, TypeAdapter

from fairhall._internal.draws.generator import Generator
from fairhall._internal.games.big.rules import claims, prizes
from fairhall._internal.games.big.rules.claims import Claim
from fairhall._internal.games.big.rules.prizes import HALL_POOLS, Settlement
from fairhall._internal.games.big.rules.terms import LAYOUT, Terms
from fairhall._internal.proof.record import SHARED_SOURCES, Header, Json, Result, Seal, canonical
from fairhall._internal.refusals import Refusal
from fairhall._internal.rules.bingo import Card

STREAMS = re.compile(r"big:[1-9][0-9]*")

_TERMS = TypeAdapter(Terms)
_CLAIMS = TypeAdapter(list[Claim])


class _Serial(BaseModel):
    serial: Annotated[StrictInt, Field(ge=1, lt=2**63)]


def deal_card(seed: bytes, serial: int) -> Card:
    generator = Generator(seed, "big/card", serial)
    columns = [generator.sample(column, LAYOUT.side) for column in LAYOUT.columns]
    return tuple(number for row in zip(*columns, strict=True) for number in row)


def draw_balls(seed: bytes, root: bytes, entropy: bytes) -> list[int]:
    return Generator(seed, "big/balls", root, entropy).shuffled(LAYOUT.balls)


def wagers(terms: Terms, cards: Mapping[int, Card]) -> list[Json]:
    return [
        {"cards": list(cards[serial]), "serial": serial, "stake_cents": terms.price_cents}
        for serial in sorted(cards)
    ]


def result(balls: Sequence[int], claimed: Sequence[Claim], settled: Settlement) -> Result:
    return Result(
        outcome={"balls": list(balls)},
        claims=[
            {"call": c.call, "card": c.card, "marked": sorted(c.marked)}
            for c in sorted(claimed, key=lambda c: (c.call, c.card))
        ],
        prizes=[
            {
                "prize": p.win.prize,
                "serial": p.win.card,
                "call": p.win.call,
                "level": p.win.level,
                "prize_cents": p.cents,
            }
            for p in settled.prizes
        ],
        pools_in=dict(settled.carried_in),
        pools_out=settled.carried_out,
    )


def settings(terms: Terms) -> Json:
    written: Json = _TERMS.dump_python(terms, mode="json")
    return written


def read_settings(header: Header) -> Terms:
    terms = _TERMS.validate_json(canonical(header.settings), strict=True, extra="forbid")
    if settings(terms) != header.settings:
        raise Refusal("malformed-record", "The settings lack one of BIG's terms.")
    for pattern in (terms.part1, terms.part2, terms.consolation, *(extra.pattern for extra in terms.extras)):
        LAYOUT.check_pattern(pattern)
    LAYOUT.check_ladder([(level.within_calls, level.prize_cents) for level in terms.levels])
    for extra in terms.extras:
        LAYOUT.check_ladder([(extra.within_calls or 1, extra.prize_cents)])
    return terms


def first_pools(header: Header) -> dict[str, int]:
    return dict.fromkeys(HALL_POOLS, 0)


def prizes_cents(header: Header) -> int:
    return sum(prize["prize_cents"] for prize in header.prizes)


def replay(header: Header, seal: Seal, listed: Iterable[Json]) -> Result:
    sealed = list(listed)
    terms = read_settings(header)
    if seal.entropy_source not in SHARED_SOURCES:
        raise Refusal("wrong-seal", "A BIG game is drawn on the beacon's entropy or the operating system's.")
    seed = bytes.fromhex(header.seed)
    cards = {
        serial: deal_card(seed, serial)
        for serial in (_Serial.model_validate(wager).serial for wager in sealed)
    }
    if canonical({"": sealed}) != canonical({"": wagers(terms, cards)}):
        raise Refusal("wrong-wager", "The cards are not the seed's, in order, at the game's price.")
    if len(set(map(frozenset, cards.values()))) < len(cards):
        raise Refusal("wrong-wager", "Two cards hold the same nine numbers.")
    if header.status == "void":
        return Result()
    balls = draw_balls(seed, bytes.fromhex(seal.root), bytes.fromhex(seal.entropy))
    claimed = _CLAIMS.validate_python(header.claims)
    if len({(claim.call, claim.card) for claim in claimed}) < len(claimed):
        raise Refusal("wrong-claim", "A card is claimed twice on one call.")
    if header.pools_in.keys() != {*HALL_POOLS, claims.JACKPOT}:
        raise Refusal("malformed-record", "pools_in must have BIG's four pools, and no others.")
    for claim in claimed:
        if (
            not 1 <= claim.call <= len(balls)
            or not claim.marked <= set(cards.get(claim.card, ())) & set(balls[: claim.call])
            or not claim.marked
        ):
            raise Refusal(
                "wrong-claim", f"Card {claim.card} could not have been marked so on call {claim.call}."
            )
    sales = len(cards) * terms.price_cents
    offered = terms.with_sales(sales)
    decision = claims.decide(offered, cards, balls, claimed)
    last_call = decision.ended_on or len(balls)
    settled = prizes.settle(offered, decision.wins, header.pools_in, sales)
    return result(balls[:last_call], [claim for claim in claimed if claim.call <= last_call], settled)
