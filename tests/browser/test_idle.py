"""A screen that nobody touches makes no request, and keeps up all the same."""

import re
from datetime import time

from playwright.async_api import expect

from fairhall._internal.rounds import scheduler
from fairhall._internal.venues import offers, opening_times
from fairhall._internal.venues.hours import Window
from tests.support.browser.screens import button, heading, sign_in
from tests.support.games import holdem
from tests.support.games.big import EVENING, Hall, pass_time

LONGER_THAN_A_POLL_MS = 5000

# Each page counts its own requests, and its sockets that are ready, in step with its own work.
COUNT = """
    [window.asked, window.waiting, window.connections] = [[], 0, 0];
    const [realFetch, RealSocket] = [fetch, WebSocket];
    window.fetch = async (url, options) => {
        asked.push(`${options?.method} ${url.replace("/api/v1", "")}`);
        waiting++;
        return realFetch(url, options).finally(() => waiting--);
    };
    window.WebSocket = class extends RealSocket {
        constructor(url) {
            super(url);
            window.socket = this;
            this.addEventListener("message", ({ data }) => (connections += data.includes('"kind":"ready"')));
        }
    };"""
HAS_SETTLED = """async (wanted) => {
    for (let before = -1; connections < wanted || waiting || before !== asked.length; ) {
        before = asked.length;
        await new Promise((done) => setTimeout(done, 300));
    }
    return asked.splice(0);
}"""


async def requests_of(*pages, connections=1):
    """Those that each has made since it was last asked."""
    return [await page.evaluate(HAS_SETTLED, connections) for page in pages]


async def test_holdems_screens_follow_a_draw_and_catch_up_after_a_lost_link_without_asking(
    new_world, browser
):
    pub = await new_world(served=True, at=holdem.OPENING)
    await browser.context.add_init_script(COUNT)
    await browser.context.clock.install()
    home = await browser.open(pub, "/")
    screens = [
        await browser.through(home, "Anchor Pub", door) for door in ("Counter", "Customer display", "Kiosk")
    ]
    screens += [wall := await browser.open(pub, "/monitor"), await browser.open(pub, "/play")]
    for screen in screens:
        await expect(screen.get_by_text("0 tickets in draw 1")).to_be_visible()
    await requests_of(*screens)

    await browser.context.clock.run_for(LONGER_THAN_A_POLL_MS)
    await holdem.buy(await pub.staff("anchor-clerk"), hands=3)
    await holdem.deal(pub, "20:00:10")
    for screen in screens:
        await expect(screen.locator(".meter", has_text="Prize pool")).to_contain_text(
            "$3.603 tickets in draw 1"
        )
    await wall.evaluate("socket.close()")
    await holdem.deal(pub, "20:01:00", "20:01:05")
    await expect(heading(wall, "The flop")).to_be_visible()
    await holdem.deal(pub, "20:01:20")
    await expect(wall.locator(".past-draws > li")).to_have_count(1)
    for screen in screens:
        await expect(screen.get_by_text("Next: draw 2")).to_be_visible()
    assert await requests_of(*screens) == [[]] * len(screens)

    # A restore makes the numbers jump, and what happened meanwhile is in no event.
    await pub.owner.execute(
        "UPDATE event_streams SET last_number = last_number + 1000 WHERE stream = 'holdem'"
    )
    await holdem.buy(await pub.staff("anchor-clerk"), first_draw=2)
    await holdem.deal(pub, "20:01:25")
    await expect(wall.get_by_text("1 ticket in draw 2")).to_be_visible()
    assert await requests_of(wall) == [["GET /holdem"]]


async def test_a_halls_idle_screens_follow_a_game_and_speak_only_if_no_player_does(new_world, browser):
    world = await new_world(bingo=True, served=True, at=EVENING, idle_seconds=3600)
    hall = await Hall.open(world, "summit")
    await hall.open_sales()
    await browser.context.add_init_script(COUNT)
    await browser.context.clock.install()
    wall = await browser.open(world, "/hall-display?demo=device_demo-summit-4")
    waiting = await browser.open(world, "/terminal?demo=device_demo-summit-3")
    await sign_in(waiting, (await world.account(hall="summit")).number)
    await button(waiting, re.compile("^BIG")).click()
    empty = await browser.open(world, "/terminal?demo=device_demo-summit-1")
    await expect(heading(empty, "Welcome")).to_be_visible()
    screens = wall, waiting, empty
    await requests_of(*screens)

    async def wait(seconds, heard=True):
        await pass_time(world, seconds, heard, work=False)
        await world.until("SELECT min(due_at) > clock() FROM due_work WHERE game = 'hall'")

    await browser.context.clock.run_for(LONGER_THAN_A_POLL_MS)
    for player in (0, 1):
        await hall.buy(player)
    await wait(2)
    for screen in (wall, waiting):
        await expect(screen.get_by_text("2 players, 6 cards")).to_be_visible()
        await expect(screen.locator(".prize.consolation")).to_contain_text("$0.75")
    await hall.caller.post(f"{hall.path}/start")
    for seconds in (0, 3, 3):
        await wait(seconds)
    await expect(wall.locator(".number-board :is(.out, .newest)")).to_have_count(2)
    await expect(waiting.get_by_text("Game 1 is at call 2.")).to_be_visible()
    assert await requests_of(*screens) == [[], [], []]

    await wait(1, heard=False)
    await world.until("SELECT heard FROM hall_rounds WHERE state = 'playing'")
    await hall.supervisor.post(f"{hall.path}/void", reason="Fire alarm")
    await expect(wall.get_by_text("Game 1 is void.")).to_be_visible()
    assert [set(asked) for asked in await requests_of(*screens)] == [
        set(),
        {"PUT /big/heard"},
        {"PUT /big/heard"},
    ]


async def test_a_terminal_waits_out_a_busy_sign_in_and_opens_starship_at_opening_time(new_world, browser):
    world = await new_world(served=True, at="2026-06-01 09:59:30-07")
    await world.write(offers.offer, "starship", await world.venue_id(), [Window("mon", time(10), time(11))])
    await world.owner.execute("DELETE FROM due_work; DELETE FROM announced")
    await world.write(scheduler.schedule, "office", opening_times.JOB)
    await world.until("SELECT min(due_at) > clock() FROM due_work")
    terminal = await browser.open(world, "/terminal?demo=device_demo-harbour-1")
    busy = {"status": 503, "json": {"code": "overloaded", "detail": "Too much is waiting."}}
    await terminal.route("**/player-session", lambda route: route.fulfill(**busy), times=1)
    await sign_in(terminal, (await world.account()).number)
    await button(terminal, re.compile("Starship")).click()
    await expect(heading(terminal, "Starship is closed")).to_be_visible()
    await world.set_clock("2026-06-01 10:00:00-07")
    await expect(heading(terminal, "Starship is closed")).to_have_count(0)
