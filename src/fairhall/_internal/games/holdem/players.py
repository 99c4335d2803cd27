"""Simulated Hold'em players, in all three channels: buy, raise a good hand, wait for the draw, and claim."""

import asyncio
import random
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from fairhall._internal.refusals import Refusal
from fairhall._internal.simulation.client import Client
from fairhall._internal.simulation.crowd import Crowd, Site

_DEPOSIT = {"amount_cents": 100_000, "age_confirmed": True}
_LAST_SAFE_SECONDS = 2
_LONGEST_WAIT_SECONDS = 900


@dataclass(frozen=True)
class _Channel:
    seller: Client
    terms: dict[str, object]
    """What every sale and raise carries here."""
    clerk: Client | None
    """Who pays paper tickets. On the web there are none."""
    officer: Client | None = None


async def play(crowd: Crowd, number: int) -> None:
    async with _channel(crowd, number) as channel:
        # The first draw is always played. Another is begun only if it should be made in time.
        deadline = None
        while round_id := await _one_draw(channel, deadline):
            crowd.tally.rounds["holdem"].add(round_id)
            deadline = crowd.ends


async def regular(sites: list[Site], number: int) -> None:
    clerk = next(site for site in sites if site.kind == "retailer").staff["clerk"]
    while True:
        await _one_draw(_Channel(clerk, {"age_confirmed": True}, clerk), None)
        await asyncio.sleep(random.uniform(0, 10))


@asynccontextmanager
async def _channel(crowd: Crowd, number: int) -> AsyncIterator[_Channel]:
    retailer = crowd.site("retailer", number)
    clerk, officer = retailer.staff["clerk"], crowd.site("payout-office", 0).staff["payout-officer"]
    if number % 3 == 0 or number >= 30:  # An address may register only so many web accounts in an hour.
        yield _Channel(clerk, {"age_confirmed": True}, clerk, officer)
    elif number % 3 == 1:
        voucher = (await clerk.post_and_print("/vouchers", **_DEPOSIT))["control_number"]
        async with crowd.device(retailer, "kiosk") as kiosk:
            yield _Channel(kiosk, {"voucher": voucher}, clerk, officer)
        await clerk.post("/accounts/closures", account=voucher)
    else:
        password = secrets.token_hex(8)
        details = {
            "username": f"simulated-{secrets.token_hex(4)}",
            "name": f"Simulated player {secrets.token_hex(4)}",
            "born_on": "1990-01-01",
        }
        session = await clerk.post("/web-players", **details, password=password)
        login = {"account": session["player"]["account_number"], "pin": password}
        await clerk.post("/accounts/top-ups", **login, **_DEPOSIT)
        yield _Channel(clerk.with_token(session["token"]), {}, None)
        await officer.post("/accounts/closures", **login)


async def _one_draw(channel: _Channel, deadline: float | None) -> int | None:
    draw, seconds_to_result = await _next_on_sale(channel.seller)
    if deadline is not None and time.monotonic() + seconds_to_result > deadline:
        return None
    hands = random.randint(1, 5)
    slip = {"first_draw": draw["number"], "hands": hands, "draws": 1, "total_cents": 200 * hands}
    bought = await channel.seller.post_and_print("/holdem/sales", **slip, **channel.terms)
    held = [await _raised_if_good(channel, ticket) for ticket in bought["tickets"]]
    await asyncio.sleep(max(0, seconds_to_result - 1))
    for _ in range(_LONGEST_WAIT_SECONDS):
        if (await channel.seller.get(f"/holdem/draws/{draw['number']}"))["state"] == "settled":
            await _claim(channel, held)
            return int(draw["id"])
        await asyncio.sleep(1)
    raise Refusal("no-draw", f"Draw {draw['number']} was never made.")


async def _next_on_sale(client: Client) -> tuple[Any, float]:
    for _ in range(10):
        board = await client.get("/holdem")
        now = datetime.fromisoformat(board["now"])
        for draw in board["coming"]:
            if (datetime.fromisoformat(draw["closes_at"]) - now).total_seconds() > _LAST_SAFE_SECONDS:
                until_deal = (datetime.fromisoformat(draw["draws_at"]) - now).total_seconds()
                return draw, until_deal + 4 * board["terms"]["street_seconds"]
        await asyncio.sleep(0.5)
    raise Refusal("sales-closed", "No draw is on sale.")


async def _raised_if_good(channel: _Channel, ticket: Any) -> Any:
    ranks = [card[0] for card in ticket["pocket"]]
    if ranks[0] != ranks[1] and "A" not in ranks:
        return ticket
    named = ticket["control_number"] or {"draw": ticket["draw"], "serial": ticket["serial"]}
    stake = random.choice((400, 600, 1000))
    try:
        raised = await channel.seller.post_and_print(
            "/holdem/raises", ticket=named, stake_cents=stake, total_cents=stake - 200, **channel.terms
        )
    except Refusal as refusal:
        if refusal.code == "sales-closed":
            return ticket
        raise
    return raised["tickets"][0]


async def _claim(channel: _Channel, held: list[Any]) -> None:
    if channel.clerk is None:
        await channel.seller.send("PUT", "/player-session/activity")
        return
    for paper in (ticket["control_number"] for ticket in held):
        found = await channel.clerk.post("/holdem/counter-checks", control_number=paper)
        if found["payable_here"]:
            await channel.clerk.post("/holdem/payments", control_number=paper)
        elif found["needs_claim"] and channel.officer:  # It waits in the queue for a visitor to approve.
            identity = {
                "name": "Simulated player",
                "document": "Simulated",
                "number": "0",
                "born_on": "1990-01-01",
            }
            await channel.officer.post("/claims", control_number=paper, identity=identity)
