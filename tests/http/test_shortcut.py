"""A route answers alike whether the shortcut takes the request or FastAPI does."""

import json

import pytest

from fairhall._internal.http import shortcut
from tests.support.games.starship import Play

JSON = "application/json"


@pytest.fixture
def handed_on(monkeypatch):
    paths, answer = [], shortcut._Signature.answer

    async def watched(signature, scope, ids, body):
        if (response := await answer(signature, scope, ids, body)) is None:
            paths.append(scope["path"])
        return response

    monkeypatch.setattr(shortcut._Signature, "answer", watched)
    return paths


async def send(world, token, path, text, media_type=JSON, key="one-and-the-same"):
    headers = {"Authorization": f"Bearer {token}", "Content-Type": media_type, "Idempotency-Key": key}
    return await world.http.post(f"/api/v1{path}", content=text, headers=headers)


async def test_a_request_and_its_repeat_agree_whichever_way_each_goes(world, handed_on):
    play = await Play.choose(world, await world.seat(await world.account()))
    start = world, play.player.token, f"{play.path}/start", json.dumps(await play.start_body())
    short = await send(*start)
    assert handed_on == []
    ordinary = await send(*start, f"{JSON}; charset=utf-8")
    assert len(handed_on) == 1
    assert (short.status_code, short.content, short.headers) == (201, ordinary.content, ordinary.headers)


async def test_whatever_is_malformed_is_refused_as_on_any_route(world):
    play = await Play.choose(world, await world.seat(await world.account()))
    token, path, good = play.player.token, f"{play.path}/start", json.dumps(await play.start_body())
    for arguments, status in [
        ((token, path, good[:-1]), 422),
        ((token, path, good[:-1] + ', "stake_cents": 1}'), 422),
        ((token, path, good[:-1] + ', "more": 1}'), 422),
        ((token, path, good, "text/plain"), 422),
        ((token, path, good, JSON, "short"), 422),
        ((token, f"/starship/games/{2**63}/start", good), 422),
        ((token, "/starship/games/%00/start", good), 422),
        (("player_guess", path, good), 401),
        ((world.terminal().token, path, good), 403),
    ]:
        assert (await send(world, *arguments)).status_code == status, arguments
    assert (await play.player.get("/starship"))["game"]["state"] == "choosing"


async def test_a_first_page_is_the_same_either_way_and_any_other_is_left_to_fastapi(world, handed_on):
    player = await world.seat(await world.account(500))
    short = await player.send("GET", "/player-session/statement")
    assert handed_on == [] and len(short.json()["items"]) == 1
    ordinary = await player.send("GET", "/player-session/statement?limit=50")
    assert len(handed_on) == 1
    assert (short.content, short.headers) == (ordinary.content, ordinary.headers)
