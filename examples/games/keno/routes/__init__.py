"""Keno at a terminal, and its terms."""

from dataclasses import asdict
from typing import Annotated

from pydantic import Field

from fairhall._internal.accounts.callers import Seated
from fairhall._internal.http.access import Once, TheStore
from fairhall._internal.http.fields import Amount, Body, Count
from fairhall._internal.http.routing import api_router
from fairhall._internal.office.changes import terms_routes

from .. import rules, sales, stored
from ..game import GAME
from ..rules import Terms
from ..stored import RULEBOOK

router = api_router("Little Keno", "/keno")


class KenoTerms(terms_routes.TermsBody):
    price_cents: Amount
    two_hits_cents: Amount
    three_hits_cents: Amount
    interval_seconds: Count

    def rules(self) -> Terms:
        return Terms(**dict(self))


class KenoPicks(Body):
    picks: Annotated[list[Count], Field(max_length=rules.PICKS)]
    total_cents: Amount


terms_routes.add_routes(router, GAME, KenoTerms)


@router.get("")
async def read_keno(_: Seated, store: TheStore) -> KenoTerms:
    """The terms of the draw that is on sale."""
    if draw := await stored.unfinished(store.pool, store):
        terms = draw.terms
    else:
        terms = await RULEBOOK.rules(store.pool, store, await RULEBOOK.on_sale(store.pool))
    return KenoTerms(**asdict(terms))


@router.post("/tickets", status_code=201)
async def buy_keno_ticket(seat: Seated, retry: Once, store: TheStore, body: KenoPicks) -> sales.KenoTicket:
    return await sales.buy(store, retry, sales.Sell(seat, body.picks, body.total_cents))
