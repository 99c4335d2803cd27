from tests.support.office import second, trial_balance
from tests.support.world import ok, refusal

CASHIER = {"second": second("harbour-cashier")["second"]}


async def test_two_count_the_safe_the_difference_is_posted_and_cash_goes_to_the_bank(world):
    supervisor, account = await world.staff("harbour-supervisor"), await world.account(50_000)
    await account.cashier.post("/tills/transfers", kind="drop", amount_cents=40_000)
    assert await supervisor.refused("/safe/counts", counted_cents=39_500, **CASHIER) == (422, "reason-needed")
    for other, code in (("harbour-supervisor", "same-person"), ("summit-cashier", "wrong-second-person")):
        assert await supervisor.refused("/safe/counts", counted_cents=39_500, **second(other)) == (403, code)
    counted = await supervisor.post("/safe/counts", counted_cents=39_500, reason="Not found", **CASHIER)
    assert (counted["change_cents"], counted["counted_with"]) == (-500, "Harbour cashier")
    assert await supervisor.refused("/safe/bankings", amount_cents=39_501, reference="1") == (
        409,
        "not-enough",
    )
    for _ in range(2):
        ok(
            await supervisor.send(
                "POST", "/safe/bankings", {"amount_cents": 30_000, "reference": "Slip 1"}, "k" * 16
            )
        )
    await supervisor.post("/safe/counts", counted_cents=9500, **CASHIER)
    assert [
        (one["kind"], one["change_cents"]) for one in await supervisor.items("/venues/1/safe/entries")
    ] == [
        ("count", 0),
        ("deposit", -30_000),
        ("count", -500),
    ]
    books = await trial_balance(supervisor)
    assert [books[account] for account in ("safes", "venue-banks", "over-and-short")] == [
        -9500,
        -30_000,
        -500,
    ]
    assert refusal(await supervisor.send("GET", "/venues/2/safe")) == (403, "other-venue")


async def test_two_deposits_at_once_cannot_bank_more_than_the_safe_holds(world):
    supervisor = await world.staff("harbour-supervisor")
    await supervisor.post("/safe/counts", counted_cents=1000, reason="It started with this", **CASHIER)
    deposit = {"amount_cents": 1000, "reference": "Slip 1"}
    answers = await world.race(*(supervisor.send("POST", "/safe/bankings", deposit) for _ in range(2)))
    assert [answer.status_code for answer in answers] == [201, 409]


async def test_a_large_difference_raises_an_alert_and_an_edited_count_is_found(world):
    supervisor = await world.staff("harbour-supervisor")
    await supervisor.post("/safe/counts", counted_cents=5_000_000, reason="It started with this", **CASHIER)
    assert [one["kind"] for one in await (await world.staff("auditor")).items("/alerts")] == [
        "safe-difference"
    ]
    await world.tamper("UPDATE safe_entries SET change_cents = 0")
    assert await world.findings() == ["safe_entries id=1: it is not what the ledger recorded."]
