"""Buy, raise and draw Hold'em tickets through the API. The demo has a draw on every minute."""

import asyncio
import itertools
from dataclasses import dataclass

from fairhall._internal.games.holdem import proof as derivation
from fairhall._internal.games.holdem.rules import cards
from tests.support.world import Caller

PASSWORD = "a long password"
ADULT = {"age_confirmed": True}
ID = {"name": "Test Winner", "document": "Passport", "number": "AB123456", "born_on": "1990-05-17"}

_usernames = (f"player{number}" for number in itertools.count())


def at(time, day="2026-06-01"):
    return f"{day} {time}-07"


OPENING = at("20:00:05")
"""Draws 1 to 5 are then at 20:01 to 20:05. Each closes 15 seconds before, and is settled 20 seconds after."""


def slip(first_draw=1, hands=1, draws=1):
    return {"first_draw": first_draw, "hands": hands, "draws": draws, "total_cents": 200 * hands * draws}


async def buy(seller, terms=ADULT, **choice):
    return (await seller.post("/holdem/sales", **slip(**choice), **terms))["tickets"]


async def sell_many(world, tickets):
    clerk = await world.staff("anchor-clerk")
    for _ in range(0, tickets, 100):
        await asyncio.gather(*(buy(clerk, hands=5) for _ in range(20)))


def raising(ticket, stake_cents):
    named = ticket["control_number"] or {"draw": ticket["draw"], "serial": ticket["serial"]}
    return {"ticket": named, "stake_cents": stake_cents, "total_cents": stake_cents - ticket["stake_cents"]}


def paper(ticket):
    return {"control_number": ticket["control_number"]}


async def make_draw(world, number=1):
    for second in ("00", "20"):
        await world.run_to(at(f"20:{number:02}:{second}"))
    return await world.caller().get(f"/holdem/draws/{number}")


async def deal(world, *times):
    """The server's own timed work does the rest."""
    for time in times:
        await world.set_clock(at(time))
        await world.until("SELECT min(due_at) > clock() FROM due_work")


async def balances(world):
    rows = await world.owner.fetch("SELECT account, sum(amount_cents) FROM ledger_entries GROUP BY 1")
    return {account.removeprefix("holdem:"): int(total) for account, total in rows if total}


def fix_the_table(monkeypatch, opponents, board, burned):
    """Only a test in the same process can do this. No route or setting can."""
    seats, (*flop, turn, river), burns = cards.read(opponents), cards.read(board), cards.read(burned)
    dealt = [*seats[::2], *seats[1::2], burns[0], *flop, burns[1], turn, burns[2], river]
    monkeypatch.setattr(derivation, "set_aside", lambda seed: sorted(dealt))
    monkeypatch.setattr(derivation, "draw_table_cards", lambda *inputs: dealt)


@dataclass
class WebPlayer:
    caller: Caller
    username: str
    number: str

    @property
    def login(self):
        return {"account": self.number, "pin": PASSWORD}

    async def balance(self):
        return (await self.caller.get("/player-session"))["balance_cents"]


async def web_player(world, cents=2000, name=None):
    username = next(_usernames)
    session = await world.caller().post(
        "/web-players",
        username=username,
        password=PASSWORD,
        name=name or f"Test {username}",
        born_on="1990-05-17",
    )
    player = WebPlayer(world.caller(session["token"]), username, session["player"]["account_number"])
    if cents:
        await (await world.staff("anchor-clerk")).post(
            "/accounts/top-ups", **player.login, amount_cents=cents, **ADULT
        )
    return player


async def voucher(world, cents=2000):
    """The terms on which the Anchor Pub's kiosk sells."""
    sold = await (await world.staff("anchor-clerk")).post("/vouchers", amount_cents=cents, **ADULT)
    return {"voucher": sold["control_number"]}
