"""Many games through the live engine. They skip HTTP for marks and calls, for speed."""

import json
import random
import time

import pytest

from fairhall._internal.accounts.seats import seats
from fairhall._internal.games.big.commands import marks
from fairhall._internal.hall import engine
from fairhall._internal.staff.credentials import DEMO_PASSWORD
from fairhall._internal.store.pipeline import run
from tests.support.files import cases
from tests.support.games.big import Hall, balls_filling, books

CASES = cases("big.jsonl")
OWED_TO_THE_FIRST = """SELECT balance_cents + (SELECT coalesce(sum(prize_cents), 0) FROM big_jackpots)
                       FROM ledger_balances WHERE account = 'player:1'"""


@pytest.fixture
async def hall(world, rig):
    hall = await Hall.open(world, cents=100_000)
    hall.seats = [await seats.identify(world.store, player.token) for player in hall.players]
    return hall


async def mark(hall, player, call, numbers=None):
    await marks.mark(
        hall.world.store, marks.Mark(hall.seats[player], hall.game_id, call, numbers, time.monotonic())
    )


async def next_call(hall):
    """End the window now, without moving the clock. False once the game is over."""
    ending = (
        "UPDATE hall_rounds SET heard = true, window_ends_at = clock() WHERE state = 'playing' RETURNING true"
    )
    if await hall.world.owner.fetchval(ending):
        await run(hall.world.store, engine.Advance(hall.id))
    return await hall.world.owner.fetchval(
        "SELECT state = 'playing' FROM hall_rounds WHERE round_id = $1", hall.game_id
    )


@pytest.mark.parametrize("half", [0, 1])
async def test_the_worked_cases_pay_the_same_through_the_live_engine(hall, rig, half):
    """With no part of the sales going to the pools, each game's pools are exactly those injected."""
    hall.world.tampered = True
    owner, patterns = hall.world.owner, None
    for case in sorted(CASES[half::2], key=lambda case: (case["part1"], case["part2"])):
        if patterns != (patterns := {"part1": case["part1"], "part2": case["part2"]}):
            await hall.world.set_terms("big", **patterns, part1_rate=0, part2_rate=0, consolation_rate=0)
        await owner.execute("UPDATE big_pools SET carried = $1", json.dumps(case["pools_cents"]))
        rig.cards, rig.balls = case["cards"], case["balls"]
        await hall.open_sales()
        await hall.buy(0, -(-len(case["cards"]) // 3) * 3)
        await hall.buy(1)
        await hall.caller.post(f"{hall.path}/start")
        before = await owner.fetchval(OWED_TO_THE_FIRST)
        for call in range(1, 47):
            if not await next_call(hall):
                break
            if claimed := [claim["card"] for claim in case["claims"] if claim["call"] == call]:
                await mark(
                    hall,
                    0,
                    call,
                    {card + 1: {*case["cards"][card]} & {*case["balls"][:call]} for card in claimed},
                )

        header = json.loads(await owner.fetchval("SELECT header FROM rounds WHERE id = $1", hall.game_id))
        won = [
            [prize for prize in header["prizes"] if prize["serial"] == card + 1]
            for card in range(len(case["cards"]))
        ]
        assert case["expect"] == {
            "closed_on_call": len(header["outcome"]["balls"]),
            "jackpot_levels": [
                next((prize["level"] for prize in prizes if prize["level"]), None) for prizes in won
            ],
            "prizes_cents": [sum(prize["prize_cents"] for prize in prizes) for prizes in won],
            "carried_cents": json.loads(
                await owner.fetchval("SELECT carried FROM big_pools WHERE hall_id = 1")
            ),
        }
        after = await owner.fetchval(OWED_TO_THE_FIRST)
        assert after - before == sum(case["expect"]["prizes_cents"])


@pytest.mark.parametrize("seed", [1, 2])
async def test_over_random_games_claims_and_voids_every_cent_of_sales_is_accounted_for(hall, rig, seed):
    chance, sales, refunds, house = random.Random(seed), 0, 0, 0
    for _ in range(8):
        rig.cards, rig.balls = [], None
        await hall.open_sales()
        counts = [3 * chance.randint(1, 4) for _ in hall.players]
        for player, count in enumerate(counts):
            await hall.buy(player, count)
        if chance.random() < 0.4:  # One card fills early, so that Jackpots come up.
            early = (await hall.view("selling", 0))["cards"][0]["numbers"]
            rig.balls = balls_filling((early, chance.randint(9, 17)))
        await hall.caller.post(f"{hall.path}/start")
        void_on, alertness, voided = (
            chance.choice([None, None, chance.randint(1, 30)]),
            chance.choice([0, 0.2, 0.7]),
            False,
        )
        for call in range(1, 47):
            if not await next_call(hall):
                break
            for player in (player for player in (0, 1) if chance.random() < alertness):
                await mark(hall, player, call)
            if call == void_on:
                second = {"username": "harbour-supervisor", "password": DEMO_PASSWORD}
                voided = (
                    await hall.caller.send("POST", f"{hall.path}/void", {"reason": "Test", "second": second})
                ).is_success
        sold = 50 * sum(counts)
        sales, refunds = sales + sold, refunds + sold * voided
        house += 0 if voided else sold - sum(sold * rate // 100 for rate in (15, 15, 25, 12))

        held = await books(hall.world)
        prizes = sum(await hall.balances()) - (200_000 - sales + refunds) + held.get("claims", 0)
        pools = held.get("pools", 0) + held.get("jackpot", 0)
        assert sales - held.get("reserve", 0) == prizes + pools + refunds + house
        assert (held.get("house", 0), held.get("stakes", 0)) == (house, 0) and min(prizes, pools) >= 0
    assert prizes and house
