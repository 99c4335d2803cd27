"""Screens, nginx, nodes and statements take their time limits from one table."""

import asyncio
import re
from dataclasses import astuple, replace

import pytest

from fairhall._internal import time_limits
from fairhall._internal.store.connection import pool
from fairhall._internal.time_limits import LONG, LONG_PATHS, ORDINARY
from tests.support.servers.nginx import DEPLOY
from tests.support.world import ok, refusal

pytestmark = pytest.mark.deployment


@pytest.mark.parametrize("limits", [ORDINARY, LONG])
def test_each_part_waits_longer_than_the_one_behind_it_and_the_docs_say_so(limits):
    seconds = astuple(limits)
    assert list(seconds) == sorted(set(seconds))
    assert " | ".join(map(str, seconds)) in (DEPLOY.parent / "docs/operating/deploying.md").read_text()


def test_nginx_has_the_tables_limits_for_the_tables_paths():
    before, long = (DEPLOY / "nginx.conf").read_text().split(f"location ~ {LONG_PATHS} {{")
    limits = [int(re.search(r"proxy_read_timeout (\d+)s", part)[1]) for part in (before, long)]
    assert limits == [ORDINARY.proxy, LONG.proxy]


async def test_a_request_that_runs_out_of_time_moves_no_money_while_a_report_is_given_longer(
    world, monkeypatch
):
    account, admin = await world.account(2000), await world.staff("admin")
    monkeypatch.setattr(time_limits, "ORDINARY", replace(ORDINARY, node=1))
    monkeypatch.setattr(pool, "ORDINARY", LONG)  # Or the wait for a lock would end first.
    top_up = (
        "POST",
        "/accounts/top-ups",
        account.login | {"amount_cents": 100, "age_confirmed": True},
        "one-and-the-same",
    )
    async with world.holding("LOCK ledger_transactions, tills"):
        report = asyncio.create_task(admin.send("GET", "/reports/tills"))
        await world.until_blocked(1)
        assert refusal(await account.cashier.send(*top_up)) == (503, "too-long")
    monkeypatch.undo()
    assert (await report).is_success and await account.balance() == 2000
    assert ok(await account.cashier.send(*top_up))["balance_cents"] == 2100
