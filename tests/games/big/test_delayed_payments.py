"""A claim that came in time is paid, even if its game was settled without it. One that came late is not."""

import asyncio
import os
import signal

import httpx
import pytest

from fairhall._internal.games.big import stored
from fairhall._internal.games.big.commands import marks
from fairhall._internal.hall.calling import delays
from fairhall._internal.refusals import Refusal
from soak.checks import delayed as soak_delayed
from soak.checks import tables as soak_tables
from tests.support.games.big import (
    Hall,
    arriving_now,
    balls_filling,
    books,
    card,
    findings,
    pass_time,
    playing,
)
from tests.support.games.holdem import ID
from tests.support.office import approved_claim, close_days, report, start_office_jobs
from tests.support.people import alerts, enrol, identity
from tests.support.recovery import hold, release
from tests.support.servers.forked import ForkedServer
from tests.support.servers.listening import app_of
from tests.support.servers.server import on_linux, run
from tests.support.world import Caller, ok, refusal

BEFORE, POOLS = 9850, 45 + 45 + 75
"""Each player's balance once they have paid for their cards, and the three pools of their game."""
HALF_OF_POOLS = 3 * (45 // 6 + 45 // 6 + 75 // 6)
"""What three cards get when all six tie."""


async def full_on(hall, rig, call):
    """The first player's card 1 is full on this call, and the second player's card 4 nine calls later."""
    await playing(hall, rig, balls_filling((card(1), call), (card(10), call + 9)), call)


async def second_player_wins(hall):
    await hall.until_call(await hall.calls() + 9)
    await hall.mark(1, 4)
    await hall.wait(3)


async def wake(hall, *waiting):
    answers = [await marks.mark(hall.world.store, one) for one in waiting]
    await hall.wait(2)
    return answers


async def passed_over(hall, rig, call=20):
    await full_on(hall, rig, call)
    claim = await arriving_now(hall, 0, 1)
    await second_player_wins(hall)
    return claim


async def beyond_doubt():
    """What is sent after this is late, even if the database is slow to tell the time."""
    await asyncio.sleep(2 * delays._DOUBT_SECONDS)


async def jackpots_of(account):
    return (await account.cashier.post("/big/jackpots/lookups", account=account.number))["items"]


async def record_of(hall):
    return await hall.world.caller().get(f"/rounds/{hall.game_id}/record")


async def credited_by_the_soaks_count(hall):
    claims = (await soak_tables.read(hall.world.database.owner_url)).delayed_claims[hall.game_id]
    owners = {serial: "first" if serial <= 3 else "second" for serial in range(1, 7)}
    return soak_delayed.credited(await record_of(hall), claims, owners)


@pytest.fixture
async def stalled(hall, monkeypatch):
    """Sends a claim of card 1 that lies in its node, not yet looked at. Awaiting what it gives wakes the node."""
    honest, awake, reached = delays.seat_on_arrival, asyncio.Event(), asyncio.Event()
    app_of(hall.world).state.load.longest_wait_seconds = 600

    async def first_waits(*arguments):
        if not reached.is_set():
            reached.set()
            await awake.wait()
        return await honest(*arguments)

    async def send():
        monkeypatch.setattr(delays, "seat_on_arrival", first_waits)
        body = {"call": await hall.calls(), "cards": [{"serial": 1, "numbers": card(1)}]}
        sent = asyncio.create_task(hall.players[0].send("POST", f"{hall.path}/marks", body))
        await reached.wait()

        async def woken():
            awake.set()
            answer = await sent
            await hall.wait(2)
            return answer

        return woken

    return send


@on_linux
@pytest.mark.parametrize("sent", ["in time", "in time, and given up on", "late"])
async def test_a_full_card_that_is_claimed_on_a_frozen_node_is_paid_only_if_it_came_in_time(world, sent):
    """No process but this one can be rigged, so the cards and balls are whatever the seed gives."""
    hall, flags = await Hall.open(world), world.database.flags
    await hall.start()
    await hall.until_call(44)

    async def end_call():
        moments = "SELECT count(*) FROM hall_moments WHERE kind IN ('call', 'finished')"
        before = await world.owner.fetchval(moments)
        await pass_time(world, 3, work=False)
        await world.until(f"SELECT ({moments}) > $1", before)

    with ForkedServer("--demo", *flags) as frozen, ForkedServer("--demo", *flags) as other:
        async with (
            httpx.AsyncClient(base_url=frozen.url, trust_env=False, timeout=120) as to_frozen,
            httpx.AsyncClient(base_url=other.url, trust_env=False, timeout=120) as to_other,
        ):
            first, second = Caller(to_frozen, hall.players[0].token), Caller(to_other, hall.players[1].token)

            async def claim():
                request = asyncio.create_task(first.send("POST", f"{hall.path}/marks", {"call": 45}))
                await asyncio.sleep(1)
                return request

            os.kill(frozen.process.pid, signal.SIGSTOP)
            try:
                await end_call()
                if sent != "late":
                    request = await claim()
                if "given up" in sent:
                    request.cancel()
                assert (await second.post(f"{hall.path}/marks", call=45))["claimed"] == [4, 5, 6]
                await end_call()
                assert await hall.balances() == [BEFORE, BEFORE + POOLS]
                if sent == "late":
                    await beyond_doubt()
                    request = await claim()
            finally:
                os.kill(frozen.process.pid, signal.SIGCONT)
            await world.until("SELECT count(*) FROM hall_moments WHERE kind IN ('late', 'passed-over')")
            await pass_time(world, 2, work=False)
            await world.until("SELECT count(*) = count(payment) FROM big_delayed_claims")
            await asyncio.wait([request])
    due = 0 if sent == "late" else HALF_OF_POOLS
    assert await hall.balances() == [BEFORE + due, BEFORE + POOLS]
    left = await books(world)  # A node that starts also seeds Hold'em's jackpot from the reserve.
    assert left.get("reserve", 0) + left.get("holdem:jackpot", 0) == -due


async def test_the_reserve_pays_once_and_the_record_the_reports_and_the_invoice_agree(hall, rig):
    world = hall.world
    await start_office_jobs(world)
    await world.catch_up()
    claim = await passed_over(hall, rig)
    record, before = await record_of(hall), await books(world)
    await world.start_routine_audits()
    [answer, repeat] = await wake(hall, claim, claim)
    assert (answer.call, answer.claimed, repeat) == (20, [1], answer)
    await wake(hall, claim)
    assert await hall.players[0].refused(f"{hall.path}/marks", call=20) == (409, "not-in-play")

    assert await hall.balances() == [BEFORE + POOLS] * 2
    assert (await hall.accounts[0].statement())[-2:] == [("stake", -150), ("prize", POOLS)]
    assert (await books(world), await record_of(hall)) == (before | {"reserve": -POOLS}, record)
    assert await world.findings_of_both() == []
    assert await credited_by_the_soaks_count(hall) == {"first": POOLS}

    own = (await hall.view("last", player=0))["cards"][0]
    assert [(won["name"], won["call"], won["prize_cents"]) for won in own["delayed_prizes"]] == [
        ("part1", 20, 45),
        ("part2", 20, 45),
        ("consolation", 20, 75),
    ]
    assert (await hall.players[0].items("/big/games"))[0]["cards"][0] == own
    assert (await findings(hall, 0)).count("so the reserve paid the $1.65 that it was due") == 1
    assert "It won $0.75, of which the reserve paid $0.75" in await findings(hall, 0)
    [alert] = await alerts(world, "claim-passed-over")
    assert "during call 20" in alert["sentence"] and "$1.65" in alert["sentence"]

    admin = await close_days(world, "2026-07-01 06:00-07")
    performance = {row["part"]: row["prizes_cents"] for row in await report(admin, "game-performance")}
    assert performance == {"Pools": POOLS, "Jackpots": 0, "Delayed claims": POOLS}
    [invoice] = (await admin.post("/invoice-runs"))["items"]
    figures = (await admin.get(f"/invoices/{invoice['number']}"))["issued"]["figures"]
    assert (figures["sales_cents"], figures["prizes_cents"]) == (300, 2 * POOLS)
    journal = await report(admin, "journal")
    assert [row["debit_cents"] for row in journal if row["account"] == "reserve"] == [POOLS]


async def test_a_real_games_record_still_verifies_and_its_session_counts_the_payment(world, tmp_path):
    hall = await Hall.open(world)
    await hall.plan([{}])
    await hall.start()
    await hall.until_call(45)
    claim = await arriving_now(hall, 0)
    await hall.mark(1)
    await hall.wait(3)
    await wake(hall, claim)
    assert await hall.balances() == [BEFORE + HALF_OF_POOLS, BEFORE + POOLS]
    assert await credited_by_the_soaks_count(hall) == {"first": HALF_OF_POOLS}
    [line] = (await hall.supervisor.get("/big/sessions/1/report"))["games"]
    assert line["prizes_cents"] == POOLS + HALF_OF_POOLS
    assert run("records", "--out", tmp_path, *world.database.flags).returncode == 0
    assert run("verify", "--key", tmp_path / "public-key.pem", tmp_path).returncode == 0


async def test_a_part_and_a_bonus_are_paid_by_the_reserve_and_not_by_their_own_funds(hall, rig):
    bonus = {"kind": "bonus", "pattern": "one-line", "prize_cents": 500, "funded_by": "reserve"}
    await hall.world.set_terms("big", extras=[bonus])
    await playing(hall, rig, balls_filling((card(1), 20), (card(10), 29)), 14)
    line = await arriving_now(hall, 0, 1)
    await hall.until_call(20)
    await second_player_wins(hall)
    await wake(hall, line)
    assert await hall.balances() == [BEFORE + 45 + 500, BEFORE + POOLS + 500]
    assert await credited_by_the_soaks_count(hall) == {"first": 545}
    rows = await report(await hall.world.staff("admin"), "game-performance")
    assert [(row["part"], row["prizes_cents"]) for row in rows[2:]] == [
        ("Bonus and Contingency", 500),
        ("Delayed claims", 545),
    ]


async def test_claims_that_waited_in_one_node_are_judged_together(world, rig):
    hall = await Hall.open(world, players=3)
    rig.cards = [card(1), card(2), card(3), card(4), card(5), card(6), card(7)]
    rig.balls = balls_filling((card(1), 20), (card(4), 29), (card(7), 38))
    await hall.start()
    waiting = []
    for player, call in enumerate((20, 29)):
        await hall.until_call(call)
        waiting.append(await arriving_now(hall, player, 1 + 3 * player))
    await hall.until_call(38)
    await hall.mark(2, 7)
    await hall.wait(3)
    await marks.mark(world.store, waiting[1])
    await hall.wait(1)
    assert "about to be paid" in await findings(hall, 1)
    await wake(hall, waiting[0])
    assert await hall.balances() == [BEFORE + 246, BEFORE, BEFORE + 246]
    assert "it was due nothing more" in await findings(hall, 1)


async def test_a_jackpot_within_the_limit_is_credited(hall, rig):
    await wake(hall, await passed_over(hall, rig, 16))
    assert await hall.balances() == [BEFORE + POOLS + 100_000, BEFORE + POOLS]
    assert await credited_by_the_soaks_count(hall) == {"first": POOLS + 100_000}


async def test_a_payment_that_a_recovery_may_have_lost_is_not_cashed_on_trust(hall, rig):
    world, account = hall.world, hall.accounts[0]
    await marks.mark(world.store, await passed_over(hall, rig))
    await account.cashier.post("/accounts/cash-outs", **account.login, amount_cents=None)
    await hold(world)
    await release(world)
    await world.run_to(await world.owner.fetchval("SELECT clock() + '3 s'"))
    cashier = await world.staff("harbour-cashier")
    assert await cashier.refused("/accounts/cash-outs", **account.login, amount_cents=None) == (
        409,
        "id-needed",
    )


async def test_a_large_jackpot_becomes_a_claim_and_leaves_the_jackpot_pool_alone(hall, rig):
    await wake(hall, await passed_over(hall, rig, 14))
    [jackpot] = await jackpots_of(hall.accounts[0])
    assert (jackpot["prize_cents"], await hall.balances()) == (1_000_000, [BEFORE + POOLS] * 2)
    assert await books(hall.world) == {"house": 99, "jackpot": 36, "claims": 1_000_000, "reserve": -1_000_165}
    assert await credited_by_the_soaks_count(hall) == {"first": POOLS}
    admin = await hall.world.staff("admin")
    assert [row["amount_cents"] for row in await report(admin, "unclaimed")] == [1_000_000]
    await hall.wait(366 * 86_400)
    assert (await books(hall.world))["expired"] == 1_000_000


@pytest.mark.parametrize(("call", "claims"), [(12, [1_000_000, 9_000_000]), (14, [900_000])])
async def test_a_card_whose_repeat_won_a_lower_jackpot_claims_the_rest(hall, rig, call, claims):
    await full_on(hall, rig, call)
    claim, account = await arriving_now(hall, 0, 1), hall.accounts[0]
    await hall.until_call(call + 1)
    await hall.mark(0, 1)
    await hall.wait(3)
    balances = await hall.balances()
    await wake(hall, claim)
    jackpots = await jackpots_of(account)
    assert ([one["prize_cents"] for one in jackpots], await hall.balances()) == (claims, balances)
    for one in jackpots:
        slip = await account.cashier.post(f"/big/jackpots/{one['id']}/slips", **account.login, identity=ID)
        lodged = await approved_claim(hall.world, slip["control_number"])
        await (await hall.world.staff("prize-payout-officer")).post(f"/claims/{lodged}/payment")
    assert "claims" not in await books(hall.world)


async def test_an_account_that_was_closed_meanwhile_is_opened_again_and_an_exclusion_binds_it(
    hall, rig, stalled
):
    account = hall.accounts[0]
    await full_on(hall, rig, 20)
    woken = await stalled()
    await second_player_wins(hall)
    await account.cashier.post("/accounts/closures", **account.login, identity=identity())
    await enrol(account.cashier)
    await beyond_doubt()
    assert await hall.players[0].refused(f"{hall.path}/marks", call=20) == (401, "signed-out")
    assert ok(await woken())["claimed"] == [1]
    found = await account.cashier.post("/accounts/lookups", account=account.number)
    assert (found["balance_cents"], found["closed_at"], bool(found["excluded_until"])) == (POOLS, None, True)
    assert "is open again" in (await alerts(hall.world, "claim-passed-over"))[0]["sentence"]
    await account.cashier.post("/accounts/closures", **account.login)
    assert (await account.statement())[-2:] == [("prize", POOLS), ("cash-out", -POOLS)]


async def test_a_player_who_has_been_signed_out_as_idle_is_paid_only_for_a_mark_from_before(
    hall, rig, stalled
):
    await full_on(hall, rig, 20)
    woken = await stalled()
    await second_player_wins(hall)
    await beyond_doubt()
    await hall.world.owner.execute("UPDATE seats SET active_at = clock() - interval '3600.05 s'")
    assert ok(await woken())["claimed"] == [1]
    assert await hall.balances() == [BEFORE + POOLS] * 2
    await hall.wait(60)
    assert await hall.players[0].refused(f"{hall.path}/marks", call=20) == (401, "idle")


async def test_a_voided_game_pays_nothing_and_says_so(hall, rig, stalled):
    await full_on(hall, rig, 20)
    woken = await stalled()
    await hall.supervisor.post(f"{hall.path}/void", reason="Fire alarm")
    await beyond_doubt()
    assert await hall.players[1].refused(f"{hall.path}/marks", call=19) == (409, "not-in-play")
    assert refusal(await woken()) == (409, "not-in-play")
    assert (await hall.balances(), await books(hall.world)) == ([10_000] * 2, {})
    assert "had been voided, so nothing was paid" in await findings(hall, 0)
    assert "after the game had ended" in await findings(hall, 1)
    [alert] = await alerts(hall.world, "claim-passed-over")
    assert "no prize was paid" in alert["sentence"]


async def test_a_claim_that_came_after_a_delayed_one_had_ended_the_game_is_late(hall, rig):
    await playing(hall, rig, balls_filling((card(10), 11), (card(1), 20)), 20)
    in_time = await arriving_now(hall, 0, 1)
    await hall.until_call(22)
    await beyond_doubt()
    late = await arriving_now(hall, 1, 4, seen=20)
    await marks.mark(hall.world.store, in_time)
    await hall.wait(3)
    with pytest.raises(Refusal, match="is over"):
        await wake(hall, late)


async def test_marks_of_a_later_call_do_not_complete_a_delayed_one(hall, rig):
    await full_on(hall, rig, 14)
    empty = await arriving_now(hall, 0, 1, numbers=[])
    await hall.until_call(17)
    await hall.mark(0, 1)
    await hall.wait(3)
    [answer] = await wake(hall, empty)
    assert (answer.call, answer.claimed, await jackpots_of(hall.accounts[0])) == (14, [], [])


async def test_a_stall_while_the_clock_is_read_does_not_make_a_late_claim_early(hall, rig):
    await full_on(hall, rig, 20)
    await second_player_wins(hall)
    await beyond_doubt()
    late, store = await arriving_now(hall, 0, 1, seen=20), hall.world.store
    game = await stored.load(store.pool, store, hall.id, hall.game_id)
    age = await hall.world.owner.fetchval("SELECT max(clock_timestamp() - over_at) FROM hall_rounds")

    class Stalling:
        async def all(self, read):
            rows = await store.pool.all(read)
            await asyncio.sleep(age.total_seconds() + 0.5)
            return rows

    assert await delays.games_on_arrival(Stalling(), {1: delays.Arrival(game, 20, late.arrived)}) == {}


async def test_a_database_clock_that_was_put_back_does_not_make_a_late_claim_early(hall, rig):
    await full_on(hall, rig, 20)
    await second_player_wins(hall)
    await hall.world.owner.execute("UPDATE hall_rounds SET over_at = over_at + interval '1 hour'")
    assert await hall.players[0].refused(f"{hall.path}/marks", call=20) == (409, "not-in-play")


@pytest.mark.parametrize(
    ("statement", "sentence"),
    [
        ("DELETE FROM big_delayed_claims", "where the rules give nothing"),
        ("UPDATE big_delayed_claims SET call = 16", "could not have been claimed so on call 16"),
        ("UPDATE big_delayed_claims SET payment = NULL", "no job will pay it"),
    ],
)
async def test_both_audits_find_a_payment_that_its_claim_does_not_bear_out(hall, rig, statement, sentence):
    claim = await passed_over(hall, rig, 17)
    await hall.world.start_routine_audits()
    await wake(hall, claim)
    await hall.world.tamper(statement)
    assert sentence in " ".join(await hall.world.findings_of_both())
