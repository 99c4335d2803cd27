import asyncio

import pytest

from tests.support.office import report, second
from tests.support.world import ok, refusal


@pytest.fixture
async def cashier(world):
    """Their till should hold $100 + $20 + $50 - $40."""
    cashier = await world.staff("harbour-cashier")
    await cashier.post("/tills/transfers", kind="float", amount_cents=10_000)
    cashier.account = await world.account(2000)
    supervisor = await world.staff("harbour-supervisor")
    [till] = await supervisor.items("/tills")
    await supervisor.post("/tills/transfers", kind="fill", amount_cents=5000, staff_id=till["staff_id"])
    await cashier.post("/tills/transfers", kind="drop", amount_cents=4000)
    cashier.path = f"/tills/{till['id']}"
    return cashier


async def test_the_count_is_blind_and_a_short_till_needs_a_reason_and_someone_else(world, cashier):
    await cashier.items("/tills")
    assert "13000" not in "".join(cashier.heard)
    assert refusal(await cashier.send("GET", "/tills/shift")) == (403, "not-allowed")
    count = (await cashier.post(f"{cashier.path}/count", counted_cents=12_500))["count"]
    assert (count["expected_cents"], count["over_cents"]) == (13_000, -500)
    assert await cashier.refused(f"{cashier.path}/count", counted_cents=13_000) == (409, "already-counted")
    supervisor, sign_off = await world.staff("harbour-supervisor"), f"{cashier.path}/sign-off"
    assert await supervisor.refused(sign_off) == (422, "reason-needed")
    assert await (await world.staff("summit-supervisor")).refused(sign_off) == (404, "unknown-till")
    await cashier.put(f"{cashier.path}/reason", reason="Wrong change")
    await supervisor.post(sign_off, counted_cents=12_700)
    assert await supervisor.refused(sign_off, counted_cents=13_000) == (409, "signed-off")
    [row] = await report(supervisor, "tills")
    figures = [row[f"{name}_cents"] for name in ("floats", "taken", "drops", "over", "counted", "closing")]
    assert (figures, row["reason"]) == ([15_000, 2000, 4000, -300, 12_700, 0], "Wrong change")

    own = (await supervisor.post("/tills/transfers", kind="float", amount_cents=100))["id"]
    assert refusal(await supervisor.send("GET", "/reports/trial-balance")) == (409, "own-till-open")
    await supervisor.post(f"/tills/{own}/count", counted_cents=100)
    assert await supervisor.refused(f"/tills/{own}/sign-off") == (403, "same-person")
    theirs = (await cashier.post("/tills/transfers", kind="float", amount_cents=100))["id"]
    await supervisor.post(f"/tills/{theirs}/count", counted_cents=100)
    assert await supervisor.refused(f"/tills/{theirs}/sign-off") == (403, "same-person")


async def test_a_count_waits_for_cash_that_is_going_through_and_later_cash_opens_another_till(world, cashier):
    top_up = "/accounts/top-ups", cashier.account.login | {"amount_cents": 700}
    async with world.holding("LOCK retry_keys IN SHARE MODE"):
        first = asyncio.create_task(cashier.send("POST", *top_up))
        await world.until_blocked(1)
        count = asyncio.create_task(cashier.post(f"{cashier.path}/count", counted_cents=13_700))
        await world.until_blocked(2)
    ok(await first)
    assert (await count)["count"]["over_cents"] == 0
    ok(await cashier.send("POST", *top_up))
    assert [till["count"] is None for till in await cashier.items("/tills")] == [False, True]


async def test_a_correction_after_the_count_mends_the_shortage(world, cashier):
    await cashier.post(f"{cashier.path}/count", counted_cents=11_200)
    deposit = cashier.account.slip["transaction_id"]
    await cashier.post("/changes/reversals", transaction_id=deposit, correct_cents=200, **second())
    assert [till["count"]["over_cents"] for till in await cashier.items("/tills")] == [0]
