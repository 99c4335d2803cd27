"""How the balls derive from a seed, and the replay of a record. The server and the verifier both use this."""

import re
from collections.abc import Iterable, Sequence

from pydantic import TypeAdapter

from fairhall._internal.draws.generator import Generator
from fairhall._internal.proof.record import Header, Json, Result, Seal, canonical
from fairhall._internal.refusals import Refusal

from . import rules
from .rules import Terms

STREAMS = re.compile("keno")
_TERMS = TypeAdapter(Terms)


def draw_balls(seed: bytes, root: bytes, entropy: bytes) -> list[int]:
    return Generator(seed, "keno/balls", root, entropy).sample(rules.NUMBERS, rules.DRAWN)


def wagers(terms: Terms, tickets: Iterable[Sequence[int]]) -> list[Json]:
    return [
        {"cards": list(picks), "serial": serial, "stake_cents": terms.price_cents}
        for serial, picks in enumerate(tickets, 1)
    ]


def result(terms: Terms, tickets: Iterable[Sequence[int]], balls: list[int]) -> Result:
    won = {serial: rules.prize(terms, picks, balls) for serial, picks in enumerate(tickets, 1)}
    prizes = [{"serial": serial, "prize_cents": cents} for serial, cents in won.items() if cents]
    return Result(outcome={"balls": balls}, prizes=prizes)


def read_settings(header: Header) -> Terms:
    return _TERMS.validate_json(canonical(header.settings), strict=True, extra="forbid")


def first_pools(header: Header) -> dict[str, int]:
    return {}


def prizes_cents(header: Header) -> int:
    return sum(prize["prize_cents"] for prize in header.prizes)


def replay(header: Header, seal: Seal, listed: Iterable[Json]) -> Result:
    terms, sealed = read_settings(header), list(listed)
    tickets = TypeAdapter(list[list[int]]).validate_python([wager["cards"] for wager in sealed], strict=True)
    for picks in tickets:
        rules.check_picks(picks)
    if sealed != wagers(terms, tickets):
        raise Refusal("wrong-wager", "The tickets are not in order, at the draw's price.")
    if header.status == "void":
        return Result()
    return result(terms, tickets, draw_balls(*map(bytes.fromhex, (header.seed, seal.root, seal.entropy))))
