import json
import signal
import time

import httpx
import pytest

from fairhall._internal.games.holdem.rules.terms import Terms
from fairhall._internal.games.holdem.stored import RULEBOOK as HOLDEM_RULES
from fairhall._internal.hall import halls
from fairhall._internal.hall.plans import Programme
from fairhall._internal.rounds.catalogue import GAMES
from fairhall._internal.store.install.cluster import Cluster
from tests.support.servers.server import Server, refusal_line, run, simulate

pytestmark = pytest.mark.deployment


def audited(folder):
    ended = run("audit", "--json", "--data-dir", folder)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return json.loads(ended.stdout)["balances_cents"]


def test_the_demo_plays_and_its_books_survive_kill_9_of_the_server_and_of_postgresql(tmp_path):
    folder = tmp_path / "demo data"
    cluster = Cluster(folder)
    with Server("--demo", "--data-dir", folder) as server:
        tally = simulate(server, 3, "--game", "starship")
        assert tally["errors"] == 0 and tally["rounds"]["starship"] >= 3
        books = audited(folder)
        assert books["starship:stakes"] > 0

        cluster.postmaster().send_signal(signal.SIGKILL)
        while (
            "Starting it again" not in server.log
            or httpx.get(f"{server.url}/healthz", trust_env=False).is_error
        ):
            time.sleep(0.1)

        server.kill()
        cluster.postmaster().send_signal(signal.SIGKILL)
        server.start()
        assert audited(folder) == books
        assert server.stop() == 0
    assert cluster.postmaster() is None
    assert audited(folder) == books
    assert cluster.postmaster() is None
    assert "opens only with --demo" in refusal_line(run("serve", "--port", 0, "--data-dir", folder))


async def test_a_port_in_use_is_refused_before_anything_is_made(new_world, tmp_path):
    world = await new_world(served=True)
    assert "See --host and --port" in refusal_line(
        run("serve", "--port", world.server.port, "--data-dir", tmp_path / "new")
    )
    assert list(tmp_path.iterdir()) == []


async def test_a_database_lost_during_the_start_is_one_line(new_world):
    world = await new_world()
    await world.owner.execute(
        """CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql AS
               'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(60); END';
           CREATE TRIGGER hang_up BEFORE INSERT ON trail
           FOR EACH ROW WHEN (NEW.kind = 'server-started') EXECUTE FUNCTION hang_up()"""
    )
    ended = run("serve", "--demo", "--port", 0, *world.database.flags)
    [line] = [
        line for line in ended.stderr.splitlines() if "A power cut" not in line
    ]  # The tests run without fsync.
    assert ended.returncode and "[database-away]" in line


async def test_simulate_and_the_demos_own_players_play_every_game_in_every_channel(new_world):
    world = await new_world(bingo=True)
    await world.write(
        halls.set_programme, await world.venue_id(), Programme(break_seconds=3, call_seconds=0.25)
    )
    await world.write(HOLDEM_RULES.add, 2, Terms(interval_seconds=5, cutoff_seconds=1, street_seconds=0))
    with Server("--demo", *world.database.flags, simulated_players=1) as server:
        tally = simulate(server, 3)
    assert tally["errors"] == 0 and all(tally["rounds"][game] for game in GAMES)
    assert await world.owner.fetchval(
        "SELECT count(*) FROM seats JOIN devices d ON d.id = device_id WHERE name = 'Simulated player 1'"
    )
    sellers = (
        "SELECT v.name, split_part(issued_by, ':', 1) FROM holdem_tickets JOIN venues v ON v.id = venue_id"
    )
    assert dict(await world.owner.fetch(sellers)) == {
        "Anchor Pub": "staff",
        "Corner Store": "device",
        "Fairhall Online": "account",
        "Simulated players": "staff",
    }


async def test_simulate_refuses_a_real_installation(new_world):
    world = await new_world(demo=False, served=True)
    assert "not a demo" in refusal_line(run("simulate", "--url", world.server.url))


def test_a_mistake_is_one_line_and_makes_no_data(tmp_path):
    assert "no Fairhall data" in refusal_line(run("audit", "--data-dir", tmp_path / "typo"))
    assert "--prot" in refusal_line(run("serve", "--prot", 1))
    assert "FAIRHALL_PORT" in refusal_line(run("serve", "--data-dir", tmp_path / "new", port="eighty"))
    assert "Cannot read" in refusal_line(run("judge", tmp_path / "absent"))
    assert list(tmp_path.iterdir()) == []
