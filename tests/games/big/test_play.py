import asyncio
import json

from fairhall._internal.staff.credentials import DEMO_PASSWORD
from fairhall._internal.store import locks
from fairhall._internal.store.locks import LockKind
from tests.support.games.big import Hall, balls_filling, books, card, pass_time
from tests.support.office import start_office_jobs
from tests.support.world import ok, refusal

SUPERVISOR = {"username": "harbour-supervisor", "password": DEMO_PASSWORD}
LINES_FOR_BOTH = [
    *card(1)[:3],
    *card(4)[:3],
    *(ball for ball in balls_filling() if ball not in card(1)[:3] + card(4)[:3]),
]


async def test_nothing_marks_by_itself_and_an_unclaimed_pool_goes_to_the_halls_next_game(hall):
    await hall.start()
    await hall.until_call(45)
    assert (await hall.view(player=0))["cards"][0]["marked"] == []
    await hall.wait(3)
    assert (await hall.wins("last"), await books(hall.world)) == (
        {},
        {"pools": 165, "jackpot": 36, "house": 99},
    )
    await hall.start()
    assert [prize["prize_cents"] for prize in (await hall.view())["prizes"]] == [90, 90, 10_000_000, 150]


async def test_only_called_numbers_on_ones_own_cards_are_marked_and_they_survive_a_change_of_seat(hall, rig):
    rig.balls = balls_filling((card(1), 9))
    await hall.start()
    await hall.until_call(2)
    player, marks = hall.players[0], f"{hall.path}/marks"
    assert await player.refused(marks, call=45, cards=[{"serial": 1, "numbers": [46]}]) == (409, "not-called")
    assert await player.refused(marks, call=2, cards=[{"serial": 4, "numbers": []}]) == (404, "unknown-card")
    assert (await player.post(marks, call=1))["marked"]["1"] == [1]
    assert (await player.post(marks, call=45))["marked"]["1"] == [1, 16]
    before = await hall.view(player=0)
    hall.players[0] = await hall.world.seat(hall.accounts[0], number=3)
    assert await hall.view(player=0) == before
    assert before["balls"] == [1, 16] and "46" not in json.dumps(
        [tuple(row) for row in await hall.world.owner.fetch("SELECT data FROM events")]
    )


async def test_a_late_claim_shares_with_its_calls_claims_and_the_prize_is_credited_only_at_the_end(hall, rig):
    rig.balls = LINES_FOR_BOTH
    await hall.start()
    await hall.until_call(6)
    for player in (0, 1):
        await hall.mark(player)
    await hall.wait(3)
    assert (await hall.wins(), await hall.balances()) == ({"part1": [(1, 22), (4, 22)]}, [9850, 9850])
    await hall.until_call(46)
    assert await hall.balances() == [9872, 9872]


async def test_a_claimed_prize_is_closed_by_the_next_call_and_lapses_with_the_business_day(hall, rig):
    rig.balls = LINES_FOR_BOTH
    await start_office_jobs(hall.world)
    await hall.start()
    await hall.until_call(3)
    assert (await hall.mark(0))["claimed"] == [1]
    await hall.until_call(6)
    assert (await hall.mark(1))["claimed"] == []
    assert [prize["name"] for prize in (await hall.view())["prizes"] if not prize["open"]] == ["part1"]
    await hall.until_call(46)
    assert await hall.balances() == [9850 + 45, 9850]
    await hall.wait(8 * 3600)
    assert (await books(hall.world))["lapsed-credits"] == 2 * 9850 + 45


async def test_a_claim_that_is_in_before_the_next_call_counts_for_its_own_call(hall, rig):
    rig.balls = balls_filling((card(1), 12))
    await hall.start()
    await hall.until_call(12)
    await hall.world.terminal().put("/big/heard")
    async with hall.world.holding("LOCK big_claims IN SHARE MODE"):
        claim = asyncio.create_task(hall.mark(0, 1))
        await hall.world.until_blocked(1)
        await pass_time(hall.world, 3, heard=False, work=False)
        next_call = asyncio.create_task(hall.world.catch_up())
        await hall.world.until_blocked(2)
    await next_call
    assert ((await claim)["call"], (await hall.wins("last"))["jackpot"]) == (12, [(1, 10_000_000)])


async def test_a_claim_that_arrives_as_the_next_call_is_made_is_late_and_loses_its_level(hall, rig):
    rig.balls = balls_filling((card(1), 12))
    await hall.start()
    await hall.until_call(12)
    async with hall.world.holding("LOCK events IN SHARE MODE"):
        await pass_time(hall.world, 3, work=False)
        next_call = asyncio.create_task(hall.world.catch_up())
        await hall.world.until_blocked(1)
        claim = asyncio.create_task(hall.mark(0, 1))
        await hall.world.until_blocked(2)
    await next_call
    assert ((await claim)["call"], (await hall.wins())["jackpot"]) == (13, [(1, 1_000_000)])
    findings = (await hall.supervisor.post("/big/disputes", account=hall.accounts[0].number))["findings"]
    assert (
        "Card 1 had Jackpot on call 12, and its last mark came at 20:00:39.000, during call 13. It won $10,000.00."
        in findings
    )


async def test_a_spoken_claim_is_checked_while_the_game_is_held_and_a_false_one_changes_nothing(hall, rig):
    rig.balls = LINES_FOR_BOTH
    await hall.start()
    await hall.until_call(5)
    spoken, (winner, hopeful) = (
        f"{hall.path}/spoken-claims",
        ({"account": account.number} for account in hall.accounts),
    )
    assert await hall.caller.refused(spoken, **winner) == (409, "not-held")
    await hall.caller.put(f"{hall.path}/hold", held=True)
    await hall.wait(600)
    before = await hall.view(player=1)
    assert (await hall.caller.post(spoken, **hopeful), await hall.view(player=1)) == ({"claimed": []}, before)
    assert await hall.caller.post(spoken, **winner) == {"claimed": [1]}
    await hall.caller.put(f"{hall.path}/hold", held=False)
    await hall.caller.put(f"{hall.path}/pace", call_seconds=10)
    for seconds, calls in ((2, 5), (1, 6), (9, 6), (1, 7)):
        await hall.wait(seconds)
        assert await hall.calls() == calls
    assert await hall.wins() == {"part1": [(1, 45)]}


async def test_another_consolation_opens_after_call_16_and_extras_follow_their_halls_sales_and_limits(
    hall, rig
):
    bonus = {"kind": "bonus", "pattern": "four-corners", "prize_cents": 1001, "funded_by": "promotions"}
    extras = [
        bonus | {"within_calls": 9, "venue_ids": [hall.id]},
        bonus | {"kind": "contingency", "least_sales_cents": 301},
    ]
    admin = await hall.world.staff("admin")
    assert await admin.refused("/big/terms/previews", version=1, terms={"extras": [bonus, bonus]}) == (
        422,
        "extras",
    )
    assert "5.56" in (await hall.world.set_terms("big", jackpot_rate=1100))["warnings"][0]
    assert (await hall.world.set_terms("big", consolation="letter-x", extras=extras))["warnings"] == []
    cross = list(card(1)[::2])
    rig.balls = cross + balls_filling((card(1), 45))[:36] + list(card(1)[1::2])
    await hall.start()
    await hall.until_call(5)
    await hall.mark(0, 1)
    await hall.until_call(16)
    assert (await hall.mark(0, 1))["claimed"] == []
    await hall.until_call(17)
    assert (await hall.mark(0, 1))["claimed"] == [1]
    await hall.wait(3)
    assert await hall.wins("last") == {
        "part1": [(1, 45)],
        "part2": [(1, 45)],
        "bonus": [(1, 1001)],
        "consolation": [(1, 75)],
    }
    assert (await books(hall.world))["promotions"] == -1001
    summit = await Hall.open(hall.world, "summit", players=0)
    await summit.open_sales()
    assert "bonus" not in [prize["name"] for prize in (await summit.view("selling"))["prizes"]]


async def test_a_void_takes_a_supervisor_and_after_a_win_two_staff_and_refunds_that_hall_alone(hall, rig):
    rig.balls = LINES_FOR_BOTH
    other = await Hall.open(hall.world, "summit")
    for one in (hall, other):
        await one.start()
    void = f"{hall.path}/void"
    assert await hall.caller.refused(void, reason="Fire alarm") == (403, "second-needed")
    await hall.until_call(3)
    await hall.mark(0)
    assert await hall.supervisor.refused(void, reason="Fire alarm") == (403, "second-needed")
    await hall.caller.post(void, reason="Fire alarm", second=SUPERVISOR)
    assert await hall.supervisor.refused(void, reason="Again") == (409, "not-in-play")
    assert (await hall.balances(), await books(hall.world), (await other.view())["state"]) == (
        [10_000] * 2,
        {"stakes": 300},
        "playing",
    )
    assert (await hall.caller.get(f"/rounds/{hall.game_id}/record"))["header"]["status"] == "void"


async def test_a_void_racing_a_winning_claim_loses_to_it_or_refunds_it_and_never_does_both(hall, rig):
    rig.balls = balls_filling((card(1), 16))
    for claim_first in (False, True):
        await hall.start()
        await hall.until_call(16)
        claim = hall.players[0].send("POST", f"{hall.path}/marks", {"call": 16})
        void = hall.caller.send("POST", f"{hall.path}/void", {"reason": "Fire alarm", "second": SUPERVISOR})
        first, second = await hall.world.race(
            *((claim, void) if claim_first else (void, claim)), at="LOCK events IN SHARE MODE"
        )
        ok(first)
        assert refusal(second) == (409, "game-won" if claim_first else "not-in-play")
        await hall.wait(3)
        assert await hall.balances() == ([9850 + 100_165, 9850] if claim_first else [10_000] * 2)


async def test_a_hall_whose_link_is_down_holds_its_calls_then_restarts_the_window_or_is_refunded(hall):
    other = await Hall.open(hall.world, "summit")
    for one in (hall, other):
        await one.start()
    await hall.until_call(2)

    async def only_summit_is_heard(steps):
        for _ in range(steps):
            await hall.world.terminal("summit", 3).put("/big/heard")
            await hall.wait(3, heard=False)

    await only_summit_is_heard(5)
    assert (await hall.calls(), (await hall.view())["outage"], await other.calls()) == (2, True, 7)
    await hall.world.terminal(number=3).put("/big/heard")
    await hall.wait(1, heard=False)
    assert (await hall.mark(0))["call"] == 2
    await hall.wait(2)
    assert await hall.calls() == 2
    await hall.wait(1)
    await only_summit_is_heard(41)
    assert (await hall.calls(), (await hall.view())["state"]) == (3, "playing")
    await only_summit_is_heard(1)
    assert ((await hall.view("last"))["state"], await hall.balances()) == ("void", [10_000] * 2)
    assert (await other.view("last"))["state"] == "finished"


async def test_a_server_that_stalls_through_a_window_gives_that_window_again(hall):
    await hall.start()
    await hall.until_call(1)
    await pass_time(hall.world, 4, watched=False)
    assert (await hall.calls(), (await hall.view())["outage"]) == (1, True)
    for seconds, calls in ((1, 1), (2, 1), (1, 2)):
        await hall.wait(seconds)
        assert await hall.calls() == calls


async def test_a_spoken_claim_is_taken_during_an_outage_and_a_hold_does_not_stop_a_long_one_from_voiding(
    hall, rig
):
    rig.balls = LINES_FOR_BOTH
    await hall.start()
    await hall.until_call(3)
    await hall.wait(3, heard=False)
    await hall.caller.put(f"{hall.path}/hold", held=True)
    assert await hall.caller.post(f"{hall.path}/spoken-claims", account=hall.accounts[0].number) == {
        "claimed": [1]
    }
    await hall.wait(1)
    game = await hall.view()
    assert (game["held"], game["outage"]) == (True, False)
    await pass_time(hall.world, 121, watched=False)
    assert (await hall.view("last"))["state"] == "void"
    [alert] = await (await hall.world.staff("admin")).items("/alerts")
    assert "game 1 at Harbour Hall was voided" in alert["sentence"]


async def test_a_mark_just_after_the_end_is_refused_and_its_time_is_kept(hall, rig):
    rig.balls = balls_filling((card(1), 45))
    await hall.start()
    await hall.until_call(46)
    await hall.wait(0.25)
    assert await hall.players[0].refused(f"{hall.path}/marks", call=45) == (409, "not-in-play")
    findings = (await hall.supervisor.post("/big/disputes", account=hall.accounts[0].number))["findings"]
    assert findings[-1] == "A mark came at 20:02:18.250, after the game had ended."


async def test_a_claim_that_ends_the_game_is_settled_however_long_the_outage(hall, rig):
    rig.balls = balls_filling((card(1), 20))
    await hall.start()
    await hall.until_call(20)
    await hall.mark(0, 1)
    await hall.wait(1000, heard=False)
    assert await hall.balances() == [9850 + 165, 9850]


async def test_after_kill_9_a_short_outage_restarts_the_window_and_a_long_one_voids(new_world):
    world = await new_world(bingo=True, served=True, at="2026-06-01 20:00:00-07:00")
    hall = await Hall.open(world)
    await hall.start()

    async def server_waits(seconds):
        await pass_time(world, seconds, work=False)
        await world.until("SELECT min(due_at) > clock() FROM due_work WHERE game = 'hall'")

    async def down_for(seconds):
        world.server.kill()
        await pass_time(world, seconds, work=False, watched=False)
        world.server.start()
        await world.until("SELECT min(due_at) > clock() FROM due_work WHERE game = 'hall'")

    for _ in range(4):
        await server_waits(3)
    await hall.mark(0)
    before = await hall.view(player=0)
    await down_for(60)
    assert await hall.view(player=0) == before | {"outage": True}
    for seconds, calls in ((1, 4), (2, 4), (1, 5)):
        await server_waits(seconds)
        assert await hall.calls() == calls
    await down_for(125)
    assert ((await hall.view("last"))["state"], await hall.balances()) == ("void", [10_000] * 2)


async def test_a_mark_waits_for_its_own_halls_call_and_holds_up_no_other_halls(hall):
    other = await Hall.open(hall.world, "summit")
    for one in (hall, other):
        await one.start()
    await hall.until_call(2)
    for one in (hall, other):
        await one.mark(0)
    async with hall.world.holding(locks.exclusive(LockKind.ROUND, hall.game_id)):
        waiting = asyncio.create_task(hall.mark(1))
        await hall.world.until_blocked(1)
        assert ((await asyncio.wait_for(other.mark(1), 10))["call"], waiting.done()) == (2, False)
    assert (await waiting)["call"] == 2


async def test_halls_due_at_one_instant_are_called_together_but_not_one_that_a_claim_has_ended(hall, rig):
    rig.balls = balls_filling((card(1), 9))
    other, owner = await Hall.open(hall.world, "summit"), hall.world.owner
    for one in (hall, other):
        await one.start()

    async def claim_and_let_the_other_hall_go_first():
        assert (await hall.mark(0))["claimed"]
        await hall.world.catch_up()
        await owner.execute(
            "UPDATE due_work SET due_at = clock() WHERE (game, subject) = ('big', $1)", other.id
        )
        await hall.wait(3)

    await hall.until_call(3)
    await claim_and_let_the_other_hall_go_first()
    assert (
        await owner.fetchval(
            "SELECT count(DISTINCT xmin::text) FROM hall_moments WHERE (kind, call) = ('call', 4)"
        )
        == 1
    )
    assert await owner.fetchval("SELECT closed FROM hall_rounds WHERE round_id = $1", hall.game_id) == [
        "part1"
    ]
    await hall.until_call(9)
    await claim_and_let_the_other_hall_go_first()
    assert [await hall.calls(), await other.calls()] == [9, 10]
