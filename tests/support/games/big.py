"""Run BIG games on a stopped clock. Balls and cards are injected by patching, which no route or setting can do."""

import time
from datetime import timedelta

from fairhall._internal.accounts.seats import seats
from fairhall._internal.games.big import proof as derivation
from fairhall._internal.games.big.commands import marks
from fairhall._internal.games.big.rules.terms import LAYOUT
from fairhall._internal.hall import halls
from fairhall._internal.hall.plans import Programme
from tests.support.world import stop_clock

EVENING = "2026-06-01 20:00:00-07:00"


def card(first):
    """Cards 1, 4, 7, 10 and 13 share no number."""
    return tuple(base + first + row for row in range(3) for base in (0, 15, 45))


CARDS = [card(first) for first in (1, 4, 7, 10, 13)]


def balls_filling(*wanted):
    """Each is a card and the call on which it is to be full."""
    order = [ball for ball in LAYOUT.balls if not any(ball in numbers for numbers, _ in wanted)]
    for numbers, call in sorted(wanted, key=lambda pair: pair[1]):
        order[call - 9 : call - 9] = numbers
    return order


class Rig:
    """Each game keeps what it was dealt, so that the audit replays it the same."""

    def __init__(self, monkeypatch):
        self.cards, self.balls = [], None
        self._dealt, self._drawn = {}, {}
        self._honest = derivation.deal_card, derivation.draw_balls
        monkeypatch.setattr(derivation, "deal_card", self._deal_card)
        monkeypatch.setattr(derivation, "draw_balls", self._draw_balls)

    def _deal_card(self, seed, serial):
        fixed = self._dealt.setdefault(seed, self.cards)
        return tuple(fixed[serial - 1]) if serial <= len(fixed) else self._honest[0](seed, serial)

    def _draw_balls(self, seed, *inputs):
        return list(self._drawn.setdefault(seed, self.balls) or self._honest[1](seed, *inputs))


class Hall:
    """A hall whose caller runs each game."""

    @classmethod
    async def open(cls, world, name="harbour", players=2, cents=10_000, keeping_holdem=False):
        hall = cls()
        hall.world, hall.name, hall.id = world, name, await world.venue_id(f"{name.title()} Hall")
        await world.write(halls.set_programme, hall.id, Programme())
        if not keeping_holdem:
            await world.owner.execute("DELETE FROM due_work WHERE game = 'holdem'")
        hall.caller, hall.supervisor = (
            await world.staff(f"{name}-caller"),
            await world.staff(f"{name}-supervisor"),
        )
        hall.accounts = [await world.account(cents, name) for _ in range(players)]
        hall.players = [
            await world.seat(account, name, seat) for seat, account in enumerate(hall.accounts, 1)
        ]
        return hall

    @property
    def path(self):
        return f"/big/games/{self.game_id}"

    async def view(self, place="playing", player=None):
        return (await (self.caller if player is None else self.players[player]).get("/big"))[place]

    async def plan(self, games, weekdays=("mon",), **more):
        return await self.supervisor.put(
            f"/big/halls/{self.id}/plans", weekdays=weekdays, games=games, **more
        )

    async def open_sales(self):
        await self.caller.post("/big/games")
        self.game_id = (await self.view("selling"))["id"]

    async def buy(self, player, cards=3):
        return (await self.players[player].post(f"{self.path}/cards", cards=cards, total_cents=50 * cards))[
            "serials"
        ]

    async def start(self, cards=3):
        await self.open_sales()
        for player in range(len(self.players)):
            await self.buy(player, cards)
        await self.caller.post(f"{self.path}/start")

    async def wait(self, seconds, heard=True):
        await pass_time(self.world, seconds, heard)

    async def calls(self):
        return await self.world.owner.fetchval(
            "SELECT cardinality(balls) FROM hall_rounds WHERE round_id = $1", self.game_id
        )

    async def until_call(self, call):
        for _ in range(call - await self.calls()):
            await self.wait(3)

    async def mark(self, player, *serials):
        """All that has been called, on these cards or on all of the player's."""
        game = await self.view(player=player)
        named = [
            {"serial": c["serial"], "numbers": sorted({*c["numbers"]} & {*game["balls"]})}
            for c in game["cards"]
            if c["serial"] in serials
        ]
        return await self.players[player].post(
            f"{self.path}/marks", call=len(game["balls"]), cards=named or None
        )

    async def wins(self, place="playing"):
        game = await self.view(place)
        return {
            prize["name"]: [(won["serial"], won["prize_cents"]) for won in prize["winners"]]
            for prize in game["prizes"]
            if prize["winners"]
        }

    async def balances(self):
        return [await account.balance() for account in self.accounts]


async def playing(hall, rig, balls, call):
    rig.cards, rig.balls = CARDS, balls
    await hall.start()
    await hall.until_call(call)


async def arriving_now(hall, player, serial=None, *, seen=None, numbers=None):
    """A mark that has reached the node, and that the node has yet to get round to. With no serial, it marks all."""
    seat, lobby = (
        await seats.identify(hall.world.store, hall.players[player].token),
        await hall.players[player].get("/big"),
    )
    game = lobby["playing"] or lobby["last"]
    called = game["balls"][:seen]
    wanted = {
        one["serial"]: {*one["numbers"]} & {*called} if numbers is None else numbers
        for one in game["cards"]
        if one["serial"] == serial
    }
    return marks.Mark(seat, hall.game_id, len(called), wanted or None, time.monotonic())


async def findings(hall, player):
    return " ".join(
        (await hall.supervisor.post("/big/disputes", account=hall.accounts[player].number))["findings"]
    )


async def pass_time(world, seconds, heard=True, work=True, watched=True, cut_off=()):
    """Unless told otherwise, every terminal was in touch and a server was running all the while."""
    later = await world.owner.fetchval("SELECT clock()") + timedelta(seconds=seconds)
    await world.owner.execute(
        """UPDATE hall_rounds SET heard = heard OR $1, watched_at = CASE WHEN $2 THEN $3 ELSE watched_at END
           WHERE state = 'playing'""",
        heard,
        watched,
        later,
    )
    if heard:
        await world.owner.execute(
            """UPDATE hall_links l SET heard_call = cardinality(balls) FROM hall_rounds g
               WHERE g.round_id = l.round_id AND account_id <> ALL ($1::bigint[])""",
            cut_off,
        )
    await stop_clock(world.owner, later)
    if work:
        await world.catch_up()


async def books(world):
    rows = await world.owner.fetch(
        "SELECT account, sum(amount_cents) FROM ledger_entries WHERE account !~ '^(player|till):' GROUP BY 1"
    )
    return {account.removeprefix("big:"): int(total) for account, total in rows if total}
