"""Data that was written by a Fairhall with a game that this one lacks."""

import pytest

from fairhall._internal.office.setup import setup
from fairhall._internal.refusals import Refusal
from tests.support.games.starship import played
from tests.support.servers.server import run
from tests.support.world import refusal

SENTENCE = (
    "The game 'roulette' is in this installation's data, but is not registered in this Fairhall. "
    "Use a Fairhall that has it."
)
TERMS = "INSERT INTO rule_versions (game, version, rules) VALUES ('roulette', 1, '{}')"


@pytest.fixture
async def world(new_world):
    """Round 1 is of roulette, and round 2 of Starship."""
    world = await new_world()
    player = await world.seat(await world.account())
    await played(world, player)
    await played(world, player)
    await world.tamper(TERMS)
    await world.tamper("UPDATE rounds SET game = 'roulette' WHERE id = 1")
    return world


async def test_the_audit_the_api_and_the_export_name_the_game(world, tmp_path):
    assert f"rounds id=1: {SENTENCE}" in await world.findings()
    for part in ("record", "wagers/1"):
        assert refusal(await world.caller().send("GET", f"/rounds/1/{part}")) == (409, "unregistered-game")
    ended = run("records", "--out", tmp_path, *world.database.flags)
    assert (ended.returncode, ended.stderr) == (1, "")
    assert ended.stdout.endswith(f"WRONG  roulette: none written. {SENTENCE}\n")
    assert len(list(tmp_path.glob("starship/*.json"))) == 1


async def test_a_server_does_not_start_on_its_rounds(world):
    with pytest.raises(Refusal, match=SENTENCE):
        await setup.prepare(world.store)


async def test_a_game_that_was_never_played_stops_a_start_only_while_it_is_offered(new_world):
    world = await new_world()
    await world.tamper(TERMS)
    await setup.prepare(world.store)
    await world.tamper("INSERT INTO game_offers (game, venue_id) VALUES ('roulette', 1)")
    with pytest.raises(Refusal, match=SENTENCE):
        await setup.prepare(world.store)
