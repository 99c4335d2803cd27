"""Three benchmarks make their data partly by SQL, which a migration can outdate. Nothing is timed here."""

import json
import sys

import pytest

from benchmarks import __main__ as runner
from benchmarks import audit_growth, history_slowdown, settle_growth
from benchmarks.comparing import Comparison, require
from benchmarks.rig import history

pytestmark = pytest.mark.deployment


async def test_the_draw_that_settle_growth_fills_is_settled():
    _, note = await settle_growth._settle(1000)
    assert "sales meanwhile" in note


async def test_the_history_that_history_slowdown_fills_can_be_read(monkeypatch):
    monkeypatch.setattr(history_slowdown, "PLAYERS", 2)
    async with history_slowdown._with_history(400) as work:
        await work["a statement"]()
        await work["a day's reports"]()
        assert json.loads(await work["a sale"]())["paid_cents"] == 200


def test_a_benchmark_that_fails_says_why_and_the_rest_still_run(monkeypatch, capsys):
    monkeypatch.setattr(settle_growth, "measure", lambda: require(False, "Each sale is one ticket"))
    monkeypatch.setattr(history_slowdown, "measure", lambda: Comparison("ms", 3, "before", 2))
    monkeypatch.setattr(runner.resource, "setrlimit", lambda *_: None)
    monkeypatch.setattr(sys, "argv", ["benchmarks", "settle_growth", "history_slowdown"])
    with pytest.raises(SystemExit, match="True"):
        runner.main()
    failed, _, last = capsys.readouterr().out.splitlines()
    assert "settle_growth: FAILED" in failed and "Each sale is one ticket" in failed
    assert json.loads(last) == {"ratios": {"settle_growth": None, "history_slowdown": 1.5}}


async def test_the_days_that_audit_growth_plays_pass_a_routine_audit(monkeypatch):
    for name in ("PLAYERS", "RETAILERS", "SALES_EACH"):
        monkeypatch.setattr(history, name, 2)
    async with history.history() as past:
        await past.play_day(rush=10)
        await audit_growth._audit_in_full(past)
        await past.play_day()
        await audit_growth._routine(past)
