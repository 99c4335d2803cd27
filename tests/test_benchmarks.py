"""Two benchmarks put their data in by SQL, which a migration can outdate. Nothing is timed here."""

import json

from benchmarks import history_slowdown, settle_growth


async def test_the_draw_that_settle_growth_fills_is_settled():
    _, note = await settle_growth._settle(1000)
    assert "sales meanwhile" in note


async def test_the_history_that_history_slowdown_fills_can_be_read(monkeypatch):
    monkeypatch.setattr(history_slowdown, "PLAYERS", 2)
    async with history_slowdown._with_history(400) as work:
        await work["a statement"]()
        await work["a day's reports"]()
        assert json.loads(await work["a sale"]())["paid_cents"] == 200
