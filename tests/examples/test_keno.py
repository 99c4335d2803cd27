"""The example game, through the real command, with no file of the product changed."""

import asyncio
import json
import sys
from itertools import combinations

import asyncpg
import httpx
import pytest
from playwright.async_api import expect

from fairhall._internal.store.install.cluster import OWNER_ROLE, Cluster
from tests.browser.conftest import browser  # noqa: F401 (It is a fixture.)
from tests.support.browser.screens import button
from tests.support.files import ROOT
from tests.support.servers.server import Server, run
from tests.support.world import World

KENO = (sys.executable, "-m", "examples")
# Two of the four balls must fall in one of three groups, and then a ticket of that group has both.
SURE_TO_WIN = [list(picks) for first in (1, 5, 9) for picks in combinations(range(first, first + 4), 3)]


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


def keno(*arguments, status=0, **how):
    ended = run(*arguments, command=KENO, **how)
    assert ended.returncode == status, ended.stdout + ended.stderr
    return ended.stdout


@pytest.mark.deployment
async def test_it_is_sold_drawn_paid_reported_audited_and_verified(tmp_path, browser):  # noqa: F811
    data = "--demo", "--data-dir", tmp_path / "data"
    keno("add-tables", *data[1:])
    with Server(*data, command=KENO) as server:
        async with httpx.AsyncClient(base_url=server.url, trust_env=False, timeout=30) as http:
            world = World(None, None, http, None, server)
            account = await world.account(2000)
            player = await world.seat(account)
            sold = [await player.post("/keno/tickets", picks=picks, total_cents=100) for picks in SURE_TO_WIN]
            assert await player.refused("/keno/tickets", picks=[1, 1, 2], total_cents=100) == (422, "picks")
            assert await account.cashier.refused("/accounts/closures", **account.login) == (
                409,
                "game-in-play",
            )

            terminal = await browser.open(world, "/terminal?demo=device_demo-harbour-2")
            other = await world.account(500)
            await terminal.get_by_label("Account number").fill(other.number)
            await terminal.get_by_label("PIN").fill(other.login["pin"])
            await button(terminal, "Sign in").click()
            await terminal.get_by_role("button", name="Little Keno").click()
            for number in "123":
                await terminal.get_by_label(number, exact=True).check()
            await button(terminal, "Buy for $1.00").click()
            await expect(terminal.get_by_text("You have ticket")).to_be_visible()
            await browser.look(terminal, "keno")

            records = {}
            for round_id in {ticket["round_id"] for ticket in sold}:
                while not (
                    record := await world.caller().send("GET", f"/rounds/{round_id}/record")
                ).is_success:
                    await asyncio.sleep(0.5)
                records[round_id] = record.json()
            hits = [
                len({*picks} & {*records[ticket["round_id"]]["header"]["outcome"]["balls"]})
                for picks, ticket in zip(SURE_TO_WIN, sold, strict=True)
            ]
            won = 200 * hits.count(2) + 1500 * hits.count(3)
            assert won and await account.balance() == 2000 - 1200 + won

            admin = await world.staff("admin")
            [row] = [
                row for row in (await admin.get("/reports/game-performance"))["rows"] if "Keno" in row["game"]
            ]
            assert (row["stakes_cents"], row["expected_percent"]) == (1300, 70.91) and row[
                "prizes_cents"
            ] >= won
            codes = await admin.items("/account-codes")
            assert {"keno:stakes", "keno:prizes"} <= {one["account"] for one in codes}
            office = await browser.open(world, "/office?demo=admin")
            await expect(office.get_by_text("Little Keno").first).to_be_visible()
            page = await browser.open(world, f"/verify#round={sold[0]['round_id']}")
            await expect(page.get_by_text("This round checks out")).to_be_visible()

        keno("records", *data, "--out", tmp_path / "out", "--game", "keno")
        assert keno("audit", *data).endswith("The books balance to the cent.\n")

        assert keno("audit", "--routine", *data).endswith("What is new balances to the cent.\n")

        without = run("audit", *data)
        assert (without.returncode, without.stderr) == (1, "")
        assert "The game 'keno' is in this installation's data, but is not registered" in without.stdout

        owner = await asyncpg.connect(Cluster(tmp_path / "data").url(OWNER_ROLE))
        await owner.execute("UPDATE keno_tickets SET picks = '{1, 5, 9}' WHERE serial = 1")
        await owner.close()
        assert "not the ones that were sealed" in keno("audit", *data, status=1)

    verify = "verify", tmp_path / "out" / "keno", "--key", tmp_path / "out" / "public-key.pem"
    assert keno(*verify).endswith("Every record is valid.\n")
    assert "knows no game 'keno'" in run(*verify).stdout


def test_its_odds_and_its_judge_need_no_server():
    assert keno("odds", "keno").endswith("Return: 70.91%\n")
    case = {"game": "keno", "picks": [1, 2, 3], "balls": [3, 9, 2, 7]}
    assert json.loads(keno("judge", "-", stdin=json.dumps(case))) == {"prize_cents": 200}
    assert len(keno("rng", "keno").split()) == 4
