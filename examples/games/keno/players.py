"""A simulated player, for `fairhall simulate`."""

import asyncio
import random
import secrets

from fairhall._internal.simulation.crowd import Crowd

from . import rules


async def play(crowd: Crowd, number: int) -> None:
    hall, pin = crowd.site("hall", number), secrets.token_hex(4)
    slip = await hall.staff["cashier"].post("/accounts", amount_cents=2000, pin=pin, age_confirmed=True)
    async with crowd.device(hall, "terminal") as terminal:
        session = await terminal.post("/player-session", account=slip["account_number"], pin=pin)
        player, picks = terminal.with_token(session["token"]), random.sample(rules.NUMBERS, rules.PICKS)
        terms = await player.get("/keno")
        ticket = await player.post("/keno/tickets", picks=picks, total_cents=terms["price_cents"])
        await asyncio.sleep(terms["interval_seconds"])
        crowd.tally.rounds["keno"].add(ticket["round_id"])
