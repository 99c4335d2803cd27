"""Runs of balls: the same game as ball by ball, in fewer requests."""

import pytest

from fairhall._internal.games.starship.rules.game import MOST_IN_A_RUN
from tests.support.games.starship import Play, no_win, peek, some_win
from tests.support.world import ok, refusal


async def started(world, wanted, cards=20, pattern="one-line"):
    account = await world.account()
    play = await Play.choose(world, await world.seat(account), pattern, cards=cards)
    return account, await play.start(wanted)


async def resumed(play):
    game = (await play.player.get("/starship"))["game"]
    return len(game["balls"]), [card["serial"] for card in game["cards"] if card["flashing"]]


def holding(play, ball):
    return [card["serial"] for card in play.game["cards"] if ball in card["numbers"]]


@pytest.mark.parametrize("pattern", ["one-line", "parallel", "block-of-4"])
async def test_a_run_stops_short_of_each_win_and_of_the_end_and_a_prize_comes_with_its_ball(world, pattern):
    account, play = await started(world, some_win, pattern=pattern)
    seen, asked, run = [], [], {"state": "playing"}
    while run["state"] == "playing":
        asked.append(len(seen) + 1)
        run = await play.player.post(f"{play.path}/runs", call=asked[-1], auto_daub=True)
        assert run["balls"][:-1] == seen and len(run["coming"]) <= MOST_IN_A_RUN
        won = sum(win["prize_cents"] for win in run["wins"])
        assert run["balance_cents"] == await account.balance() == 1500 + won
        assert all(win["won_on_call"] in asked for win in run["wins"])
        seen = run["balls"] + run["coming"]
    header = (await play.player.get(f"/rounds/{play.game['id']}/record"))["header"]
    assert header["outcome"]["balls"] == seen and asked[-1] == len(seen)
    assert sorted(tuple(win.values()) for win in run["wins"]) == [
        (prize["serial"], prize["call"], prize["prize_cents"]) for prize in header["prizes"]
    ]
    assert len(asked) <= len(run["wins"]) + 5


async def test_the_game_ends_on_the_ball_with_which_its_only_card_wins(world):
    _, play = await started(world, lambda end: end.wins and end.last_call < 13, 1, "block-of-4")
    first = await play.player.post(f"{play.path}/runs", call=1)
    last = await play.player.post(f"{play.path}/runs", call=len(first["coming"]) + 2)
    call = len(last["balls"])
    assert (first["wins"], last["wins"][0]["won_on_call"], last["coming"]) == ([], call, [])
    assert await play.player.refused(f"{play.path}/runs", call=call + 1) == (409, "not-locked-in")
    await play.player.put(f"{play.path}/position", call=call, flashing=[])
    assert await resumed(play) == (call, play.serials)
    assert (await play.player.post(f"{play.path}/marks", call=call))["game"]["state"] == "finished"


async def test_no_call_can_be_reached_that_has_not_been_sent(world):
    _, play = await started(world, no_win)
    assert await play.player.refused(f"{play.path}/runs", call=2) == (409, "wrong-call")
    assert len((await play.player.post(f"{play.path}/runs", call=1))["coming"]) == 12
    for call in (1, 15):
        assert await play.player.refused(f"{play.path}/runs", call=call) == (409, "wrong-call")
    beyond = await play.player.send("PUT", f"{play.path}/position", {"call": 14, "flashing": []})
    assert refusal(beyond) == (409, "wrong-call")
    assert len((await peek(world, play.game["id"])).balls) == 1


async def test_the_game_resumes_on_the_ball_that_was_reported_though_it_is_switched_off(world):
    _, play = await started(world, no_win)
    run = await play.player.post(f"{play.path}/runs", call=1)
    assert await resumed(play) == (1, holding(play, run["balls"][0]))
    admin = await world.staff("admin")
    await admin.put("/games/starship/switch", enabled=False)
    waiting = holding(play, run["coming"][4])[1:]
    await play.player.put(f"{play.path}/position", call=6, flashing=waiting)
    await play.player.put(f"{play.path}/position", call=3, flashing=[])
    await play.player.put(f"{play.path}/position", call=6, flashing=play.serials)
    assert await resumed(play) == (6, waiting)
    assert await play.player.refused(f"{play.path}/runs", call=7) == (409, "game-off")

    await admin.put("/games/starship/switch", enabled=True)
    play.turn = await play.player.post(f"{play.path}/marks", call=6)
    assert (await play.finish()).game["balls"][:13] == run["balls"] + run["coming"]


async def test_each_first_answer_is_given_again_from_a_small_receipt_after_the_game_has_ended(world):
    account = await world.account()
    play = await Play.choose(world, await world.seat(account), "one-line", cards=20)
    asked = []

    async def ask(step, body):
        request = f"{play.path}/{step}", body, f"the-key-{len(asked)}"
        asked.append((request, ok(await play.player.send("POST", *request))))
        return asked[-1][1]

    await ask("start", await play.start_body(some_win))
    await ask("calls", {"call": 1})
    run = await ask("runs", {"call": 2})
    while run["state"] == "playing":
        run = await ask("runs", {"call": len(run["balls"] + run["coming"]) + 1, "auto_daub": True})
    await account.cashier.post("/accounts/top-ups", **account.login, amount_cents=100)
    for (path, body, key), first in asked:
        await play.player.put(f"/answers/{key}/printed")
        assert ok(await play.player.send("POST", path, body, key)) == first
        assert await play.player.post(f"/answers/{key}", path=f"/api/v1{path}") == first
    largest = "SELECT max(length(answer_box)) FROM retry_keys WHERE starts_with(key, 'the-key')"
    assert await world.owner.fetchval(largest) < 200
