"""Nothing shows a ball or a seed before its time.

Searching answers for a ball's number would prove little, since every number is on some card. So two copies
of one game are played whose draws agree only up to some call. Whatever differs before then has leaked.
"""

import asyncio
import base64
import json
import re
from contextlib import suppress

import websockets

from fairhall._internal.games.starship.commands import play as playing
from fairhall._internal.rounds import steps
from tests.support.games.starship import Play, peek, some_win
from tests.support.world import refusal

SEED = bytes(range(64))


async def everything_visible(world, account, play):
    staff = [await world.staff(name) for name in ("harbour-cashier", "admin", "auditor")]
    paths = [
        path
        for path, verbs in (await world.http.get("/openapi.json")).json()["paths"].items()
        if "get" in verbs
    ]
    paths = [path.removeprefix("/api/v1").replace("{round_id}", str(play.game["id"])) for path in paths]
    seen = [
        (await who.send("GET", path)).text
        for who in (play.player, world.terminal(), *staff)
        for path in paths
    ]
    seen += [json.dumps(await account.statement()), str(await account.balance()), json.dumps(play.turn)]
    seen += [str(dict(row)) for row in await world.owner.fetch("SELECT * FROM starship_games")]
    events = await world.owner.fetch("SELECT stream, kind, data FROM events ORDER BY stream, number")
    seen += [str(tuple(row)) for row in events]
    return re.sub(rf"{account.number}|•••• \d+", "", "\n".join(seen))


async def test_two_draws_that_differ_only_in_unshown_balls_look_the_same_to_everyone(new_world, monkeypatch):
    draw_balls, real_bytes, seen, fates = playing.derivation.draw_balls, steps.secrets.token_bytes, [], []
    monkeypatch.setattr(
        steps.secrets, "token_bytes", lambda size: SEED if size == len(SEED) else real_bytes(size)
    )
    for reversed_after_six in (False, True):
        world = await new_world()
        world.tampered = True
        await world.set_clock("2026-06-01 20:00Z")
        account = await world.account()
        play = await Play.choose(world, await world.seat(account), cards=20)
        if reversed_after_six:
            monkeypatch.setattr(
                playing.derivation, "draw_balls", lambda *inputs: (b := draw_balls(*inputs))[:6] + b[:5:-1]
            )
        await play.start(some_win)
        await play.until(lambda play: len(play.game["balls"]) == 6)
        seen.append((play.player.heard[:], await everything_visible(world, account, play)))
        fates.append((await play.finish()).game["balls"])
    assert fates[0][:6] == fates[1][:6] and fates[0][6] != fates[1][6]
    assert seen[0] == seen[1]


async def test_the_seed_is_in_no_answer_event_log_or_row_until_the_game_ends(new_world):
    world = await new_world(served=True)
    account = await world.account()
    player, frames = await world.seat(account), []
    async with websockets.connect(
        world.server.url.replace("http", "ws") + "/api/v1/live", proxy=None
    ) as socket:
        await socket.send(json.dumps({"token": player.token}))
        play = await (await Play.choose(world, player, cards=20)).start(some_win)
        await play.until(lambda play: len(play.game["balls"]) == 18)
        await account.cashier.post("/accounts/top-ups", **account.login, amount_cents=100)
        with suppress(TimeoutError):
            while True:
                frames.append(await asyncio.wait_for(socket.recv(), 0.5 if len(frames) > 1 else 20))
    assert [json.loads(frame).get("data") for frame in frames if "account-changed" in frame] == [{}]
    record = f"/rounds/{play.game['id']}/record"
    assert refusal(await player.send("GET", record)) == (409, "not-ended")

    seed = (await peek(world, play.game["id"])).round.seed
    visible = await everything_visible(world, account, play)
    everything = "\n".join([*player.heard, *frames, visible, world.server.log, await world.dump()])
    assert play.game["commitment"] in everything
    for spelling in (
        seed.hex(),
        base64.b64encode(seed).decode(),
        base64.urlsafe_b64encode(seed).decode(),
        repr(seed)[2:],
    ):
        assert spelling[:20] not in everything
    await play.finish()
    assert (await player.get(record))["header"]["seed"] == seed.hex()
