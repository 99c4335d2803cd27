"""A history that passes the audit: days of the three games, played through the API while the clock is moved by hand.

No node runs. The application and the timed work are in this process, so that nothing happens until it is asked for.
"""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

import httpx

from benchmarks.comparing import require
from benchmarks.rig import selling
from benchmarks.rig.installation import Installation, installation
from fairhall._internal.accounts import accounts
from fairhall._internal.accounts.cash import AtCounter
from fairhall._internal.app.assembly import create_app
from fairhall._internal.games.holdem import stored, tickets
from fairhall._internal.games.holdem.rules.terms import MOST_HANDS
from fairhall._internal.games.holdem.ticket_status import status_of
from fairhall._internal.http.rate_limits import RateLimit
from fairhall._internal.money import Cents
from fairhall._internal.office import jobs
from fairhall._internal.office.books import days
from fairhall._internal.rounds import scheduler
from fairhall._internal.staff import members
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import locks
from fairhall._internal.store.pipeline import Command, Loader, Plan, run
from fairhall._internal.venues.venues import Venue

PLAYERS, RETAILERS, SALES_EACH, PRIZES_PAID = 20, 20, 75, 20

# 20:00 in Vancouver, and later than anything that setting up an installation records.
_FIRST_EVENING = datetime.now(UTC).replace(hour=3, minute=0, second=5, microsecond=0) + timedelta(days=1)


@dataclass
class History:
    site: Installation
    http: httpx.AsyncClient
    hall: Venue
    cashier: Staff
    caller: str
    players: list[str]
    clerks: list[str]
    days: int = 0
    sold: int = 0
    """The tickets that the API has answered with."""
    close_seconds: float = 0
    """How long the hall's last close of day took."""
    winners: list[str] = field(default_factory=list)
    """Control numbers that are yet to be paid."""

    async def play_day(self, rush: int = 0) -> None:
        """The same players come every day. Yesterday's winners are paid, and five draws stay open overnight.

        In a `rush`, one draw sells that many more tickets.
        """
        await self.set_clock(_FIRST_EVENING + timedelta(days=self.days))
        self.days += 1
        await self.site.owner.execute("UPDATE staff_sessions SET expires_at = clock() + '2 days'")
        await self.site.owner.execute("UPDATE seats SET active_at = clock()")
        started = time.perf_counter()
        await run(self.site.store, days.CloseWhenOver(self.hall.id))
        self.close_seconds = time.perf_counter() - started
        await self.catch_up()
        ids = [row[0] for row in await self.site.owner.fetch("SELECT account_id FROM seats")]
        await run(self.site.store, _TopUp(self.cashier, ids))
        for number in self.winners:
            await self._ask("/holdem/payments", self.clerks[0], {"control_number": number})
        await asyncio.gather(*map(self._play_starship, self.players))
        await self._play_big()
        await self._play_holdem(rush)

    async def set_clock(self, moment: datetime) -> None:
        await self.site.owner.execute("UPDATE stopped_clock SET at = $1", moment)
        await self.site.owner.execute("SELECT setval('clock_mark', 0)")  # Or the step would count as a jump.

    async def now(self) -> datetime:
        moment: datetime = await self.site.owner.fetchval("SELECT clock()")
        return moment

    async def catch_up(self) -> None:
        while await scheduler.step(self.site.store, {**jobs.PLAY, **jobs.OFFICE}):
            pass

    async def _ask(self, path: str, token: str, body: object = None, method: str = "POST") -> Any:
        headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": secrets.token_hex(8)}
        answer = await self.http.request(method, f"/api/v1{path}", json=body, headers=headers)
        require(answer.is_success, f"{path} succeeds, where it gives {answer.text}")
        return answer.json() if answer.content else None

    async def _play_starship(self, token: str) -> None:
        choice = {"pattern": "block-of-4", "price_cents": 25, "cards": 20}
        game = (await self._ask("/starship/games", token, choice))["game"]
        path, serials = f"/starship/games/{game['id']}", [card["serial"] for card in game["cards"]]
        shown = {"pattern": game["pattern"], "total_cents": game["stake_cents"], "serials": serials}
        game = (await self._ask(f"{path}/start", token, shown | {"entropy": secrets.token_hex(32)}))["game"]
        while game["state"] == "playing":
            calls, flashing = len(game["balls"]), any(card["flashing"] for card in game["cards"])
            step, call = ("marks", calls) if flashing else ("calls", calls + 1)
            game = (await self._ask(f"{path}/{step}", token, {"call": call}))["game"]

    async def _play_big(self) -> None:
        """Nobody marks, so the pools are carried from game to game."""
        owner = self.site.owner
        await self._ask("/big/games", self.caller)
        game_id = (await self._ask("/big", self.caller, method="GET"))["selling"]["id"]
        for token in self.players:
            await self._ask(f"/big/games/{game_id}/cards", token, {"cards": 3, "total_cents": 150})
        await self._ask(f"/big/games/{game_id}/start", self.caller)
        while await owner.fetchval("SELECT state = 'playing' FROM hall_rounds WHERE round_id = $1", game_id):
            later = await self.now() + timedelta(seconds=3)
            # As if a node had watched the game all the while, and the terminals had answered.
            await owner.execute(
                "UPDATE hall_rounds SET heard = true, watched_at = $2 WHERE round_id = $1", game_id, later
            )
            await self.set_clock(later)
            while await scheduler.step(self.site.store, {"hall": jobs.PLAY["hall"]}):
                pass

    async def _play_holdem(self, rush: int) -> None:
        await self.catch_up()
        pending = await stored.unsettled(self.site.store.pool, self.site.store)
        coming = [draw for draw in pending if draw.state == "open"]

        async def sell(token: str) -> list[dict[str, Any]]:
            slips = [(coming[sale % len(coming)].number, 1) for sale in range(SALES_EACH)]
            slips += [(coming[0].number, MOST_HANDS)] * (rush // MOST_HANDS // RETAILERS)
            sales = [await self._ask("/holdem/sales", token, _slip(*slip)) for slip in slips]
            return [ticket for sale in sales for ticket in sale["tickets"]]

        papers = [paper for some in await asyncio.gather(*map(sell, self.clerks)) for paper in some]
        self.sold += len(papers)
        for seconds in (0, 20):
            await self.set_clock(coming[-1].draws_at + timedelta(seconds=seconds))
            await self.catch_up()
        self.winners = []
        for paper in papers:
            if len(self.winners) < PRIZES_PAID and await self._is_small_win(paper):
                self.winners.append(paper["control_number"])

    async def _is_small_win(self, paper: dict[str, Any]) -> bool:
        store = self.site.store
        ticket = await store.pool.one(tickets.BY_SERIAL(paper["round_id"], paper["serial"]))
        found = status_of(ticket, await stored.by_round(store.pool, store, ticket.round_id), await self.now())
        return found.state == "won" and found.prize_cents <= store.settings.retailer_limit_cents


def _slip(draw: int, hands: int) -> dict[str, int]:
    return {"first_draw": draw, "hands": hands, "draws": 1, "total_cents": 200 * hands, "age_confirmed": True}


@dataclass(frozen=True)
class _TopUp(Command[list[AtCounter], None]):
    """Credits lapse at each close. The API would ask for PINs, which the benchmarks' accounts lack."""

    cashier: Staff
    account_ids: list[int]

    async def load(self, tx: Loader) -> list[AtCounter]:
        await tx.lock_late(map(locks.account, self.account_ids))
        held = [await accounts.load(tx, account_id) for account_id in self.account_ids]
        return [await AtCounter.load(tx, "top-up", self.cashier, account) for account in held]

    def decide(self, counters: list[AtCounter], plan: Plan) -> None:
        for counter in counters:
            counter.take(plan, Cents(2000))


@asynccontextmanager
async def history() -> AsyncIterator[History]:
    """With no day played yet."""
    async with installation() as site:
        await site.owner.execute(
            f"""CREATE TABLE stopped_clock AS SELECT timestamptz '{_FIRST_EVENING}' AS at;
                GRANT SELECT ON stopped_clock TO PUBLIC;
                CREATE OR REPLACE FUNCTION clock() RETURNS timestamptz LANGUAGE plpgsql
                AS 'BEGIN RETURN (SELECT at FROM stopped_clock); END'"""
        )
        [hall] = await site.venues("hall", 1)
        players = await site.seat(hall, PLAYERS, 2000)
        cashier = await members.get(site.store.pool, await site.owner.fetchval("SELECT staff_id FROM tills"))
        (_, caller), clerks = await site.hire("caller", hall), await selling.clerks(site, RETAILERS)
        app = create_app(site.store)
        app.state.rate_limit = RateLimit(100_000)
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1") as http:
            yield History(site, http, hall, cashier, caller, players, clerks)
