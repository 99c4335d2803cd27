"""The server's own delay never changes who wins."""

import asyncio
import signal

import httpx
import pytest

from fairhall._internal.games.big.commands import marks
from fairhall._internal.games.big.rules.terms import LAYOUT
from fairhall._internal.store.connection.watch import watch
from tests.support.games.big import (
    CARDS,
    Hall,
    arriving_now,
    balls_filling,
    card,
    findings,
    pass_time,
    playing,
)
from tests.support.servers.server import Server, on_linux
from tests.support.world import Caller

FIRST = [*card(13)[:2], *card(1)[:3], *card(10)[:3]]
LINES_ON_5_AND_8 = FIRST + [ball for ball in LAYOUT.balls if ball not in FIRST]
"""Card 1 is the first player's, and card 4 the second's."""
FULL_ON_20_AND_29 = balls_filling((card(1), 20), (card(10), 29))


async def winners(hall, prize, place="playing"):
    [found] = [one for one in (await hall.view(place))["prizes"] if one["name"] == prize]
    return [(winner["serial"], winner["call"]) for winner in found["winners"]]


async def test_a_held_account_delays_no_mark_in_its_hall_or_another(hall, rig):
    other = await Hall.open(hall.world, "summit")
    rig.cards, rig.balls = CARDS, LINES_ON_5_AND_8
    await other.start()
    await playing(hall, rig, LINES_ON_5_AND_8, 5)
    async with hall.world.holding("SELECT FROM accounts, seats, ledger_balances FOR UPDATE"):
        marked = await asyncio.wait_for(asyncio.gather(hall.mark(0, 1), other.mark(0, 1)), 4)
        assert [(one["call"], one["claimed"]) for one in marked] == [(5, [1])] * 2
        await hall.until_call(8)
        assert (await other.mark(1, 4))["claimed"] == []
    assert await winners(other, "part1") == [(1, 5)]


@pytest.mark.parametrize("in_a_transaction", [True, pytest.param(False, marks=on_linux)])
async def test_a_claim_on_a_frozen_node_wins_its_own_call(hall, rig, in_a_transaction):
    world = hall.world
    await playing(hall, rig, LINES_ON_5_AND_8, 5)
    bystander = await world.account()
    with Server("--demo", *world.database.flags) as node:
        async with httpx.AsyncClient(base_url=node.url, trust_env=False, timeout=30) as http:
            player, line = Caller(http, hall.players[0].token), [{"serial": 1, "numbers": card(1)[:3]}]
            await player.get("/big")
            watching = asyncio.create_task(watch(world.store.pool))
            try:
                async with world.holding("LOCK big_claims IN SHARE MODE"):
                    if not in_a_transaction:
                        node.process.send_signal(signal.SIGSTOP)
                    claim = asyncio.create_task(player.post(f"{hall.path}/marks", call=5, cards=line))
                    await (world.until_blocked(1) if in_a_transaction else asyncio.sleep(1))
                    node.process.send_signal(signal.SIGSTOP)
                assert await bystander.cashier.post("/accounts/top-ups", **bystander.login, amount_cents=100)
                await hall.until_call(8)
                assert await hall.calls() == 8
                assert (await hall.mark(1, 4))["claimed"] == [4]
            finally:
                watching.cancel()
                node.process.send_signal(signal.SIGCONT)
            assert ((await claim)["call"], await winners(hall, "part1")) == (5, [(1, 5)])
    assert "It counted for that call" in await findings(hall, 0)


async def test_a_mark_that_arrives_late_counts_for_the_later_call_whatever_it_says_it_saw(hall, rig):
    await playing(hall, rig, LINES_ON_5_AND_8, 8)
    line = [{"serial": 1, "numbers": card(1)[:3]}]
    await hall.mark(1, 4)
    assert (await hall.players[0].post(f"{hall.path}/marks", call=5, cards=line))["call"] == 8
    assert await winners(hall, "part1") == [(1, 8), (4, 8)]


async def test_a_delayed_claim_that_ended_the_game_ends_it_on_its_own_call(hall, rig):
    await playing(hall, rig, FULL_ON_20_AND_29, 20)
    delayed = await arriving_now(hall, 0, 1)
    await hall.until_call(22)
    assert (await marks.mark(hall.world.store, delayed)).call == 20
    await hall.wait(3)
    assert (await winners(hall, "consolation", "last"), len((await hall.view("last"))["balls"])) == (
        [(1, 20)],
        20,
    )


async def test_while_a_winners_account_is_held_only_claims_that_were_in_time_join_it(hall, rig):
    rig.cards = CARDS
    await playing(hall, rig, balls_filling((card(4), 11), (card(1), 20), (card(10), 29)), 29)
    await hall.mark(0, 1)
    in_time = await arriving_now(hall, 1, 4)
    async with hall.world.holding("SELECT FROM accounts FOR UPDATE"):
        await pass_time(hall.world, 3, work=False)
        settling = asyncio.create_task(hall.world.catch_up())
        await hall.world.until_blocked(1)
        assert await hall.players[0].refused(f"{hall.path}/marks", call=29) == (409, "not-in-play")
        assert (await marks.mark(hall.world.store, in_time)).claimed == [4]
    await settling
    assert await winners(hall, "consolation", "last") == [(1, 29), (4, 29)]
