"""A quarter of a province at its peak, on one node: the four games, the screens and the reports together.

The figure is the 99th percentile of the slowest action in play. The baseline is that of a ticket sale on the same node
when it does nothing else. The run is long enough for each hall to finish a game of BIG and sell the next, and for
Hold'em to settle a draw.
"""

import asyncio
import gc
import json
import random
import time
from dataclasses import dataclass
from datetime import datetime, timedelta

import psutil

from benchmarks.comparing import Comparison, p99, require
from benchmarks.rig import bingo, classic, processor, selling, starship
from benchmarks.rig.clients import Http, TimedHttp, Timings
from benchmarks.rig.installation import Installation, Node, installation
from benchmarks.rig.live import open_many
from fairhall._internal.office.reports import REPORTS

HALLS, PLAYING_STARSHIP, PLAYING_BIG, IDLE = 25, 30, 40, 30
CLASSIC_HALLS, PLAYING_CLASSIC = 5, 40
RETAILERS, SCREENS_EACH, CLERKS, TICKETS_A_SECOND = 1000, 3, 100, 83
SECONDS, WARM_UP, ALONE = 270, 60, 15

_BALL_SECONDS, _BETWEEN_REPORTS_SECONDS = 2, 1
_PROGRAMME = {"break_seconds": 15, "start_times": [], "call_seconds": 3, "most_cards": 30}
_CHANCE = random.Random(1)


@dataclass(frozen=True)
class _Hall:
    supervisor: str
    players: list[str]


class _Province:
    def __init__(self, site: Installation, node: Node) -> None:
        self.site, self.node, self.timings = site, node, Timings()
        kinds = [(True, False)] * 5 + [(False, False)] * 4 + [(False, True)]
        self.crowds = [starship.Players(auto_daub, _BALL_SECONDS, lingers) for auto_daub, lingers in kinds]
        """Half lock in by hand, and one in ten lingers."""
        self.terminals: list[bingo.Terminal] = []
        self.classic_calls: list[tuple[float, bytes]] = []
        self.slip: dict[str, object] = {}
        self.sold, self.is_over = 0, False

    def http(self) -> TimedHttp:
        return TimedHttp(self.node.port, self.timings)

    async def choose_draw(self) -> None:
        """The first that stays on sale until this is next called."""
        await selling.slip(http := Http(self.node.port))
        lobby = await http.ask("GET", "/holdem", "")
        soon = datetime.fromisoformat(lobby["now"]) + timedelta(seconds=10)
        draw = next(draw for draw in lobby["coming"] if datetime.fromisoformat(draw["closes_at"]) > soon)
        self.slip = selling.one_ticket(draw["number"]) | {"age_confirmed": True}

    async def await_place_for_a_draw(self) -> None:
        """Draws keep to the clock, and are further apart than the run is long. One must be dealt while it is timed."""
        await selling.slip(http := Http(self.node.port))
        timed_from = ALONE + WARM_UP
        while True:
            lobby = await http.ask("GET", "/holdem", "")
            now = datetime.fromisoformat(lobby["now"])
            waits = [datetime.fromisoformat(draw["closes_at"]) - now for draw in lobby["coming"]]
            if any(20 < wait.total_seconds() - timed_from < SECONDS - 40 for wait in waits):
                return
            await asyncio.sleep(1)

    async def follow_draws(self) -> None:
        while not self.is_over:
            await asyncio.sleep(2)
            await self.choose_draw()

    async def sell(self, clerk: str) -> None:
        http = self.http()
        while not self.is_over:
            await asyncio.sleep(_CHANCE.expovariate(TICKETS_A_SECOND / CLERKS))
            await http.send("POST", "/holdem/sales", clerk, self.slip)
            self.sold += 1

    async def play_starship(self, token: str) -> None:
        http, players = self.http(), _CHANCE.choice(self.crowds)
        await asyncio.sleep(_CHANCE.uniform(0, WARM_UP))
        while not self.is_over:
            await players.play(http, token)

    async def open_big(self, hall: _Hall) -> None:
        await asyncio.sleep(_CHANCE.uniform(0, WARM_UP - 20))
        await Http(self.node.port).send("PUT", "/big/programme", hall.supervisor, _PROGRAMME)

    async def start_classic(self, game: classic.Game) -> None:
        await asyncio.sleep(WARM_UP + _CHANCE.uniform(0, 10))
        await game.call("POST", "start")

    async def read_reports(self, auditor: str) -> None:
        """Yesterday is named too, since the venues' day may have begun then."""
        http, today = self.http(), (await self.site.owner.fetchval("SELECT clock()")).date()
        while not self.is_over:
            for name in REPORTS:
                await http.send(
                    "GET", f"/reports/{name}?from={today - timedelta(days=1)}&to={today}", auditor
                )
                await asyncio.sleep(_BETWEEN_REPORTS_SECONDS)

    async def wind_down(self) -> None:
        """Every game of Starship is played out, so that its rows can be counted. It is not timed."""
        self.is_over = True
        for players in self.crowds:
            players.ball_seconds = 0.3

    def rows(self) -> dict[str, int]:
        return starship.rows(*self.crowds) | bingo.rows(self.terminals) | {"holdem_tickets": self.sold}


@dataclass(frozen=True)
class Run:
    """The 99th percentiles, in milliseconds."""

    sale_alone: float
    actions: dict[str, float]
    note: str


_runs: list[Run] = []


async def measure() -> Comparison:
    found = await run()
    worst = max((name for name in found.actions if "/reports/" not in name), key=found.actions.__getitem__)
    return Comparison(f"ms for {worst}", found.actions[worst], "a sale alone", found.sale_alone, found.note)


async def run() -> Run:
    """It is made once, for both of the benchmarks that read it."""
    if not _runs:
        _runs.append(await _furnish_and_play())
    return _runs[0]


async def _furnish_and_play() -> Run:
    async with installation() as site:
        places = await site.venues("hall", HALLS + CLASSIC_HALLS)
        halls = [
            _Hall(
                (await site.hire("supervisor", hall))[1],
                await site.seat(hall, PLAYING_STARSHIP + PLAYING_BIG + IDLE, 20_000),
            )
            for hall in places[:HALLS]
        ]
        shops = await site.venues("retailer", RETAILERS)
        clerks = [(await site.hire("clerk", shop))[1] for shop in shops[:CLERKS]]
        kiosks = await site.devices(shops * SCREENS_EACH, "kiosk")
        await site.settle_down()
        with site.node() as node:
            province = _Province(site, node)
            games = [
                await classic.Game.open(site, node.port, hall, "full-card", PLAYING_CLASSIC, is_blower=False)
                for hall in places[HALLS:]
            ]
            gc.disable()  # This process's own pauses would be counted as the server's.
            try:
                found = await _play(province, halls, games, clerks, kiosks)
            finally:
                gc.enable()
        await site.check(province.rows())
    return found


async def _play(
    province: _Province, halls: list[_Hall], games: list[classic.Game], clerks: list[str], kiosks: list[str]
) -> Run:
    site, port = province.site, province.node.port
    await province.await_place_for_a_draw()
    await province.choose_draw()
    async with asyncio.TaskGroup() as tasks:
        work = [tasks.create_task(job) for job in (province.follow_draws(), *map(province.sell, clerks))]
        await asyncio.sleep(2)
        alone = p99((await province.timings.during(ALONE))["POST /holdem/sales"])

        hellos = [{"token": token, "games": ["holdem"]} for token in kiosks]
        screens = await open_many(port, hellos, lambda _at, _frame: None)
        classic_links = [
            await classic.terminal(province.http(), token, province.classic_calls, tasks)
            for game in games
            for token in game.players
        ]
        for hall in halls:
            for seat, token in enumerate(hall.players):
                province.terminals.append(bingo.Terminal(province.http(), token, buys=seat < PLAYING_BIG))
                await province.terminals[-1].connect()
        for hall in halls:
            work += map(tasks.create_task, map(province.play_starship, hall.players[-PLAYING_STARSHIP:]))
        work += map(tasks.create_task, [terminal.play() for terminal in province.terminals])
        work += map(tasks.create_task, map(province.open_big, halls))
        work += map(tasks.create_task, map(province.start_classic, games))
        work.append(tasks.create_task(province.read_reports((await site.hire("auditor", None))[1])))
        await asyncio.sleep(WARM_UP)

        before, began = processor.used(site, province.node), time.time()
        psutil.cpu_percent()
        seconds = await province.timings.during(SECONDS)
        used, idle = processor.used(site, province.node).since(before), 100 - psutil.cpu_percent()
        megabytes = province.node.bytes_in_memory() / 1e6
        seconds["a call, from being made to its frame"] = await _call_delays(province, began)
        await _require_rounds(site)
        await province.wind_down()
        for terminal in province.terminals:
            terminal.leave()
        links = screens + classic_links
        require(not any(link.transport.is_closing() for link in links), "Every screen stays connected")
        for link in links:
            link.transport.abort()

    each = {action: p99(times) for action, times in sorted(seconds.items())}
    load = (
        f"the node takes {used.node / SECONDS:.0%} of a core and {megabytes:.0f} MB, "
        f"and the database {used.database / SECONDS:.0%}; the machine is {idle:.0f}% idle"
    )
    lines = [
        f"{ms:8.1f} ms {len(seconds[name]) / SECONDS:8.1f} a second  {name}" for name, ms in each.items()
    ]
    return Run(alone, each, "\n".join([load, *lines]))


async def _call_delays(province: _Province, since: float) -> list[float]:
    calls = await province.site.owner.fetch("SELECT round_id, call, at FROM hall_moments WHERE kind = 'call'")
    made = {(game_id, call): at.timestamp() for game_id, call, at in calls}
    heard = [one for terminal in province.terminals for one in terminal.called_at.items()]
    for at, frame in province.classic_calls:
        data = json.loads(frame)["data"]
        heard.append(((data["round_id"], data["call"]), at))
    require(len(province.classic_calls) >= 30 * CLASSIC_HALLS * PLAYING_CLASSIC, "Classic Bingo is called")
    return [at - made[call] for call, at in heard if at > since and call in made]


async def _require_rounds(site: Installation) -> None:
    count = site.owner.fetchval
    require(
        not await count("SELECT count(*) FROM hall_moments WHERE kind = 'outage'"), "No hall has an outage"
    )
    require(
        await count("SELECT count(*) FROM hall_rounds WHERE state = 'finished'") >= HALLS, "BIG is played out"
    )
    require(await count("SELECT count(*) FROM holdem_draws WHERE state = 'settled'"), "A draw is settled")
