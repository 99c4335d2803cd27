"""A default installation plays every game, loses its data folder in mid-play, and is restored from its backups."""

import asyncio
import re
import secrets
import shutil
from contextlib import suppress
from datetime import datetime, timedelta

import asyncpg
import httpx
import psutil
import pytest

from fairhall._internal.store.install.cluster import OWNER_ROLE, Cluster
from tests.support.games import holdem
from tests.support.logins import STRONG, WHY, approve, enrol_app, invite
from tests.support.recovery import PASSPHRASE
from tests.support.servers.private_installation import until
from tests.support.servers.server import Server, run
from tests.support.world import PIN, World

pytestmark = pytest.mark.deployment

LEDGER = """SELECT id, at, kind, game, (SELECT array_agg((account, amount_cents)::text ORDER BY account, amount_cents)
                                        FROM ledger_entries WHERE transaction_id = t.id)
            FROM ledger_transactions t ORDER BY id"""


async def test_a_deleted_data_folder_loses_under_a_minute_of_play(tmp_path, record_property):
    cluster, backups = Cluster(tmp_path / "data"), tmp_path / "backups"
    backups.mkdir()
    with Server("--data-dir", cluster.folder) as server:
        async with httpx.AsyncClient(base_url=server.url, trust_env=False, timeout=60) as http:
            world = World(None, None, http, await asyncpg.connect(cluster.url(OWNER_ROLE)), server)
            admin, games = await set_up(world, backups)

            async def play():
                for game in games:
                    await game()
                return (await admin.get("/overview"))["backups"]

            await play()
            first_played = await world.owner.fetchval("SELECT clock()")
            backed_up = first_played
            while backed_up < first_played + timedelta(seconds=8):
                await asyncio.sleep(0.5)
                is_there, found = any(backups.glob("*/*/base")), await play()
                if is_there and found["backed_up_at"]:
                    backed_up = datetime.fromisoformat(found["backed_up_at"])
            for _ in range(3):
                await play()
            acknowledged = await world.owner.fetch(LEDGER)
            ended_at = await world.owner.fetchval("SELECT clock()")
            world.owner.terminate()
        fail_the_machine(server, cluster)
        shutil.rmtree(cluster.folder)

    ended = run("restore", backups, "--data-dir", cluster.folder, backup_passphrase=PASSPHRASE)
    assert "HELD" in ended.stdout, ended.stderr
    with Server("--data-dir", cluster.folder) as server:
        assert "HELD" in server.log
        owner = await asyncpg.connect(cluster.url(OWNER_ROLE))
        restored, hold = await owner.fetch(LEDGER), await owner.fetchrow("SELECT * FROM hold")
        await owner.close()
        audit = run("audit", "--json", "--data-dir", cluster.folder)
        assert audit.returncode == 0, audit.stdout
        await until(lambda: len({base.parent.parent for base in backups.glob("*/*/base")}) == 2)

    lost = [row for row in acknowledged if row not in restored]
    record_property(
        "lost", f"{len(lost)} of {len(acknowledged)} transactions, and {ended_at - hold['as_of']}"
    )
    assert {row["game"] for row in restored} >= {"starship", "big", "holdem"}
    assert ended_at - hold["as_of"] < timedelta(minutes=1) and not hold["may_be_clean"]
    assert all(row["at"] > hold["as_of"] - timedelta(seconds=10) for row in lost)
    assert hold["as_of"] >= backed_up


def fail_the_machine(server, cluster):
    """Nothing has the chance to copy a last piece of log."""
    processes = [psutil.Process(server.process.pid), cluster.postmaster()]
    processes += [child for process in processes for child in process.children(recursive=True)]
    for act in (psutil.Process.suspend, psutil.Process.kill):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                act(process)
    server.process.wait()


async def set_up(world, backups):
    """Through the API alone. Gives an administrator, and for each game a function that plays a little more of it."""
    first, other = (
        {"username": name, "name": f"Test {name}", "password": f"{STRONG} {name}"}
        for name in ("one", "other")
    )
    await world.caller().post(
        "/setup", code=re.search(r"code=(\w+)", world.server.log)[1], **first, others=[other]
    )
    admin, partner = [await world.staff(one["username"], one["password"]) for one in (first, other)]
    for caller, founder in ((admin, first), (partner, other)):
        await enrol_app(world, caller, founder["password"])
    await approve(
        partner,
        await admin.post("/changes/backups", backup_folder=str(backups), passphrase=PASSPHRASE, **WHY),
    )

    hall, shop = [
        (await admin.post("/venues", kind=kind, name=f"Test {kind}"))["id"] for kind in ("hall", "retailer")
    ]
    for game, venue in (("starship", hall), ("big", hall), ("holdem", shop)):
        await admin.post("/changes/offers", game=game, venue_id=venue, **WHY)
    cashier, caller, clerk = [
        await invite(world, admin, role, role, venue)
        for role, venue in (("cashier", hall), ("caller", hall), ("clerk", shop))
    ]

    async def seat(number):
        made = await admin.post("/devices", venue_id=hall, kind="terminal", name=f"Terminal {number}")
        terminal = world.caller((await world.caller().post("/device-session", code=made["code"]))["token"])
        slip = await cashier.post("/accounts", amount_cents=100_000, pin=PIN, **holdem.ADULT)
        session = await terminal.post("/player-session", account=slip["account_number"], pin=PIN)
        return terminal, world.caller(session["token"])

    (terminal, solo), (_, bingo), (_, rival) = [await seat(number) for number in (1, 2, 3)]
    await caller.post("/big/games")

    async def play_starship():
        game = (await solo.get("/starship"))["game"]
        if not game or game["state"] != "playing":
            game = (await solo.post("/starship/games", pattern="block-of-4", price_cents=25, cards=4))["game"]
            shown = {
                "pattern": game["pattern"],
                "total_cents": game["stake_cents"],
                "entropy": secrets.token_hex(32),
            }
            serials = [card["serial"] for card in game["cards"]]
            await solo.post(f"/starship/games/{game['id']}/start", **shown, serials=serials)
        elif any(card["flashing"] for card in game["cards"]):
            await solo.post(f"/starship/games/{game['id']}/marks", call=len(game["balls"]))
        else:
            await solo.post(f"/starship/games/{game['id']}/calls", call=len(game["balls"]) + 1)

    async def play_big():
        await terminal.put("/big/heard")
        if not (await caller.get("/big"))["playing"]:

            async def selling():
                return (await caller.get("/big"))["selling"]

            game = await until(selling)
            for player in (bingo, rival):
                await player.post(f"/big/games/{game['id']}/cards", cards=30, total_cents=1500)
            await caller.post(f"/big/games/{game['id']}/start")

    async def play_holdem():
        async def coming():
            return (await clerk.get("/holdem"))["coming"][1:]

        await holdem.buy(clerk, first_draw=(await until(coming))[0]["number"])

    return admin, [play_starship, play_big, play_holdem]
