import pytest

from tests.support.world import PIN, ok, refusal

OPENING = {"amount_cents": 2000, "pin": PIN, "age_confirmed": True}


async def test_a_slip_shows_the_halls_time_the_number_the_balance_and_a_control_number(world):
    await world.set_clock("2026-12-26 09:30Z")
    slip = (await world.account()).slip
    assert (slip["at"], slip["venue"], slip["balance_cents"]) == (
        "2026-12-26T02:30:00-07:00",
        "Harbour Hall",
        2000,
    )
    assert (len(slip["account_number"]), len(slip["control_number"])) == (10, 28)
    posted = await world.owner.fetchrow(
        "SELECT business_day::text, venue_id, till_id FROM ledger_transactions"
    )
    assert tuple(posted) == ("2026-12-25", await world.venue_id(), 1)


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"age_confirmed": False}, "age-unconfirmed"),
        ({"pin": "123"}, "short-pin"),
        ({"amount_cents": 2003}, "odd-cents"),
        ({"amount_cents": 100_005}, "deposit-size"),
        ({"amount_cents": -2000}, "malformed"),
        ({"amount_cents": 20.0}, "malformed"),
        ({"amount_cents": "2000"}, "malformed"),
    ],
)
async def test_a_bad_opening_makes_nothing(world, change, code):
    cashier = await world.staff("harbour-cashier")
    assert await cashier.refused("/accounts", **OPENING | change) == (422, code)
    assert (
        await world.owner.fetchval("SELECT (SELECT count(*) FROM accounts) + (SELECT count(*) FROM tills)")
        == 0
    )


async def test_cash_goes_through_the_till_of_whoever_handles_it(world):
    account, supervisor = await world.account(), await world.staff("harbour-supervisor")
    await account.cashier.post(
        "/accounts/top-ups", account=account.slip["control_number"], pin=PIN, amount_cents=500
    )
    part = await supervisor.post("/accounts/cash-outs", **account.login, amount_cents=700)
    rest = await account.cashier.post("/accounts/cash-outs", **account.login, amount_cents=None)
    assert [(paid["cash_cents"], paid["balance_cents"], paid["control_number"]) for paid in (part, rest)] == [
        (700, 1800, None),
        (1800, 0, None),
    ]
    tills = [await world.till_cents(f"harbour-{role}") for role in ("cashier", "supervisor")]
    assert tills == [(2500, 1800), (0, 700)]
    assert await account.statement() == [
        ("deposit", 2000),
        ("deposit", 500),
        ("cash-out", -700),
        ("cash-out", -1800),
    ]


async def test_money_moves_only_with_the_pin_and_within_the_balance(world):
    account = await world.account()
    for path in ("/accounts/top-ups", "/accounts/cash-outs"):
        assert await account.cashier.refused(path, account=account.number, pin="0000", amount_cents=500) == (
            403,
            "wrong-pin",
        )
    assert await account.cashier.refused("/accounts/closures", account=account.number, pin="0000") == (
        403,
        "wrong-pin",
    )
    assert await account.cashier.refused("/accounts/cash-outs", **account.login, amount_cents=2005) == (
        409,
        "not-enough",
    )
    assert await account.cashier.refused("/accounts/cash-outs", **account.login, amount_cents=3) == (
        422,
        "odd-cents",
    )
    assert await account.cashier.refused("/accounts/cash-outs", **account.login) == (422, "malformed")
    assert await account.balance() == 2000


@pytest.mark.parametrize(("balance", "cash", "posted"), [(2005, 2000, 5), (2020, 2025, -5), (10, 0, 10)])
async def test_a_full_cash_out_is_rounded_and_the_difference_is_posted(world, balance, cash, posted):
    account = await world.account(balance)
    object.__setattr__(
        world.store, "settings", world.store.settings.model_copy(update={"cash_step_cents": 25})
    )
    paid = await account.cashier.post("/accounts/cash-outs", **account.login, amount_cents=None)
    assert (paid["cash_cents"], paid["rounding_cents"], paid["balance_cents"]) == (cash, -posted, 0)
    assert (
        await world.owner.fetchval("SELECT amount_cents FROM ledger_entries WHERE account = 'cash-rounding'")
        == posted
    )


async def test_two_cashiers_paying_the_whole_balance_at_once_pay_it_once(world):
    account, supervisor = await world.account(), await world.staff("harbour-supervisor")
    everything = account.login | {"amount_cents": None}
    first, second = await world.race(
        *(who.send("POST", "/accounts/cash-outs", everything) for who in (account.cashier, supervisor))
    )
    assert (ok(first)["cash_cents"], refusal(second)) == (2000, (409, "not-enough"))


async def test_a_closed_account_is_paid_out_and_takes_nothing_more(world):
    account = await world.account()
    player = await world.seat(account)
    closing = account.cashier.send("POST", "/accounts/closures", account.login)
    topping_up = account.cashier.send("POST", "/accounts/top-ups", account.login | {"amount_cents": 500})
    closed, topped_up = await world.race(closing, topping_up)
    assert (ok(closed)["cash_cents"], refusal(topped_up)) == (2000, (409, "account-closed"))
    assert refusal(await player.send("GET", "/player-session")) == (401, "signed-out")
    assert await world.terminal().refused("/player-session", **account.login) == (409, "account-closed")
    assert await account.statement() == [("deposit", 2000), ("cash-out", -2000)]


async def test_a_statement_comes_in_pages(world):
    account = await world.account()
    for cents in (100, 200):
        await account.cashier.post("/accounts/top-ups", **account.login, amount_cents=cents)
    first = await account.cashier.post("/accounts/statements?limit=2", account=account.number)
    rest = await account.cashier.post(
        f"/accounts/statements?limit=2&cursor={first['next']}", account=account.number
    )
    assert ([line["balance_cents"] for line in first["items"] + rest["items"]], rest["next"]) == (
        [2300, 2100, 2000],
        None,
    )
