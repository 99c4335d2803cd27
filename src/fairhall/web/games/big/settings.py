"""A hall's programme, and the operator's terms."""

from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from fairhall.games.big import console
from fairhall.games.big.halls import Programme
from fairhall.games.big.stored import RULEBOOK
from fairhall.rules.big import terms
from fairhall.rules.big.terms import Extra, ExtraKind, Funder, Terms
from fairhall.web.access import (
    Administrator,
    HallSupervisor,
    Overseer,
    TheStore,
)
from fairhall.web.fields import (
    Amount,
    Body,
    Id,
    Name,
    WallTime,
)
from fairhall.web.games.big.fields import MOST_CARDS, Pace

router = APIRouter(prefix="/big", tags=["BIG Bingo"])

CardLimit = Annotated[int, Field(strict=True, ge=3, le=MOST_CARDS, multiple_of=3)]
Rate = Annotated[int, Field(strict=True, ge=0, le=10_000)]


class ProgrammeBody(Body):
    break_seconds: Annotated[int, Field(strict=True, ge=1, le=86_400)] | None = None
    start_times: Annotated[list[WallTime], Field(max_length=200)] = Field(default_factory=list)
    call_seconds: Pace = 3
    most_cards: CardLimit = 30


class ExtraBody(Body):
    kind: ExtraKind
    pattern: Name
    prize_cents: Amount
    within_calls: Annotated[int, Field(strict=True, ge=1, le=45)] | None = None
    funded_by: Funder
    least_sales_cents: Annotated[int, Field(strict=True, ge=0, le=10**12)] = 0
    venue_ids: Annotated[tuple[Id, ...], Field(max_length=1000)] | None = None


class TermsBody(Body):
    """A field that is left out goes back to its default."""

    price_cents: Annotated[int, Field(strict=True, ge=1, le=100_000)] = Terms.price_cents
    most_cards: CardLimit = Terms.most_cards
    least_players: Annotated[int, Field(strict=True, ge=1, le=1000)] = Terms.least_players
    part1: Name = "one-line"
    part2: Name = "letter-x"
    consolation: Name = "full-card"
    part1_rate: Rate = Terms.part1_rate
    part2_rate: Rate = Terms.part2_rate
    consolation_rate: Rate = Terms.consolation_rate
    jackpot_rate: Rate = Terms.jackpot_rate
    outage_seconds: Annotated[int, Field(strict=True, ge=5, le=3600)] = Terms.outage_seconds
    extras: Annotated[list[ExtraBody], Field(max_length=200)] = Field(default_factory=list)


@dataclass(frozen=True)
class TermsView:
    terms: Terms
    warnings: list[str]


@router.put("/programme", status_code=204)
async def set_programme(supervisor: HallSupervisor, store: TheStore, body: ProgrammeBody) -> None:
    programme = Programme(
        body.break_seconds, tuple(sorted(body.start_times)), body.call_seconds, body.most_cards
    )
    await console.set_programme(store, supervisor, supervisor.workplace.id, programme)


@router.get("/terms")
async def read_big_terms(_: Overseer, store: TheStore) -> TermsView:
    found = await RULEBOOK.rules(store.pool, store, await RULEBOOK.on_sale(store.pool))
    return TermsView(found, terms.warnings(found))


@router.put("/terms")
async def set_big_terms(admin: Administrator, store: TheStore, body: TermsBody) -> TermsView:
    """They apply to games not yet on sale."""
    new = replace(
        Terms(**body.model_dump(exclude={"part1", "part2", "consolation", "extras"})),
        part1=terms.pattern(body.part1),
        part2=terms.pattern(body.part2),
        consolation=terms.pattern(body.consolation),
        extras=tuple(
            Extra(pattern=terms.pattern(e.pattern), **e.model_dump(exclude={"pattern"})) for e in body.extras
        ),
    )
    await console.set_terms(store, admin, new)
    return TermsView(new, terms.warnings(new))
