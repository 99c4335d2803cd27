"""How a Hold'em draw's tickets and table derive from its seed, and what its record holds."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from functools import lru_cache
from itertools import combinations

from pydantic import BaseModel, StrictInt, TypeAdapter

from fairhall._internal.draws.generator import Generator
from fairhall._internal.games.holdem.rules import cards, prizes
from fairhall._internal.games.holdem.rules.cards import DECK, Card, Pocket
from fairhall._internal.games.holdem.rules.prizes import Award, Pools, Settlement
from fairhall._internal.games.holdem.rules.table import SET_ASIDE, Table
from fairhall._internal.games.holdem.rules.terms import SHARE_CENTS, Terms, check_shares
from fairhall._internal.money import Cents
from fairhall._internal.proof.record import SHARED_SOURCES, Header, Json, Result, Seal, canonical
from fairhall._internal.refusals import Refusal

STREAMS = re.compile("holdem")
PAIRS = 630

_TERMS = TypeAdapter(Terms)
_POOLS = TypeAdapter(Pools)


class _Stake(BaseModel):
    stake_cents: StrictInt


def set_aside(seed: bytes) -> list[Card]:
    """The table's cards, in no order yet. Tickets come from the other 36, which make 630 pairs (3)."""
    return sorted(Generator(seed, "holdem/set-aside").sample(DECK, SET_ASIDE))


def ticket_pocket(seed: bytes, serial: int) -> Pocket:
    cycle, place = divmod(serial - 1, PAIRS)
    return ticket_order(seed, cycle)[place]


def draw_table_cards(seed: bytes, root: bytes, entropy: bytes) -> list[Card]:
    """All sixteen, as dealt."""
    return Generator(seed, "holdem/table", root, entropy).shuffled(set_aside(seed))


def wager(serial: int, pocket: Pocket, shares: int) -> Json:
    return {"cards": cards.names(pocket), "serial": serial, "stake_cents": shares * SHARE_CENTS}


def result(dealt: list[Card], settlement: Settlement) -> Result:
    awards = [
        {
            "prize": award.prize,
            "hands": [" ".join(cards.names(pocket)) for pocket in sorted(award.pockets)],
            "shares": award.shares,
            "share_cents": award.share_cents,
        }
        for award in settlement.awards
    ]
    return Result(
        outcome={"dealt": cards.names(dealt)},
        claims=[],
        prizes=awards,
        pools_in=asdict(settlement.carried_in),
        pools_out=asdict(settlement.carried_out),
    )


def read_awards(header: Header) -> tuple[Award, ...]:
    return tuple(
        Award(
            prize["prize"],
            frozenset(cards.pocket(*cards.read(hand)) for hand in prize["hands"]),
            prize["shares"],
            Cents(prize["share_cents"]),
        )
        for prize in header.prizes
    )


def read_settings(header: Header) -> Terms:
    terms = _TERMS.validate_json(canonical(header.settings), strict=True, extra="forbid")
    if asdict(terms) != header.settings:
        raise Refusal("malformed-record", "The settings lack one of Hold'em's terms.")
    return terms


def first_pools(header: Header) -> dict[str, int]:
    return asdict(Pools(0, read_settings(header).jackpot_restart_cents))


def prizes_cents(header: Header) -> int:
    return sum(award.shares * award.share_cents for award in read_awards(header))


def replay(header: Header, seal: Seal, sealed: Iterable[Json]) -> Result:
    terms = read_settings(header)
    if seal.entropy_source not in SHARED_SOURCES:
        raise Refusal(
            "wrong-seal", "A Hold'em draw is sealed on the beacon's entropy or the operating system's."
        )
    seed = bytes.fromhex(header.seed)
    shares: Counter[Pocket] = Counter()
    for serial, found in enumerate(sealed, 1):
        pocket, count = ticket_pocket(seed, serial), _Stake.model_validate(found).stake_cents // SHARE_CENTS
        check_shares(count)
        if canonical(found) != canonical(wager(serial, pocket, count)):
            raise Refusal(
                "wrong-wager", f"Ticket {serial} is not the seed's pair at a whole number of shares."
            )
        shares[pocket] += count
    if header.status == "void":
        return Result()
    carried_in = _POOLS.validate_python(header.pools_in, extra="forbid")
    dealt = draw_table_cards(seed, bytes.fromhex(seal.root), bytes.fromhex(seal.entropy))
    return result(dealt, prizes.settle(terms, Table.dealt_from(dealt), shares, carried_in))


@lru_cache(maxsize=64)
def ticket_order(seed: bytes, cycle: int) -> list[Pocket]:
    """No pair repeats until all have been sold. Then they are shuffled afresh (3)."""
    kept = set(set_aside(seed))
    pairs = [(high, low) for low, high in combinations([card for card in DECK if card not in kept], 2)]
    return Generator(seed, "holdem/tickets", cycle).shuffled(pairs)
