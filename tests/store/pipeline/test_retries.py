import asyncio

from tests.support.world import PIN, ok, override, refusal

KEY = "one-and-the-same"
OPENING = {"amount_cents": 2000, "pin": PIN, "age_confirmed": True}


async def test_a_repeat_gets_the_first_answer_until_its_printing_is_confirmed(world):
    cashier = await world.staff("harbour-cashier")
    first = ok(await cashier.send("POST", "/accounts", OPENING, KEY))
    reordered = dict(reversed(OPENING.items()))
    assert (
        ok(await cashier.send("POST", "/accounts", reordered, KEY))
        == first
        == await cashier.post(f"/answers/{KEY}", path="/api/v1/accounts")
    )
    await cashier.put(f"/answers/{KEY}/printed")
    printed = first | {"control_number": None, "barcode": None}
    assert (
        ok(await cashier.send("POST", "/accounts", OPENING, KEY))
        == printed
        == await cashier.post(f"/answers/{KEY}", path="/api/v1/accounts")
    )
    assert await world.till_cents("harbour-cashier") == (2000, 0)


async def test_the_same_key_with_another_body_is_refused(world):
    cashier = await world.staff("harbour-cashier")
    ok(await cashier.send("POST", "/accounts", OPENING, KEY))
    assert refusal(await cashier.send("POST", "/accounts", OPENING | {"pin": "9999"}, KEY)) == (
        422,
        "key-reused",
    )
    assert await world.till_cents("harbour-cashier") == (2000, 0)


async def test_a_key_belongs_to_one_actor_and_one_route(world):
    cashier, supervisor = await world.staff("harbour-cashier"), await world.staff("harbour-supervisor")
    slip = ok(await cashier.send("POST", "/accounts", OPENING, KEY))
    assert refusal(await supervisor.send("PUT", f"/answers/{KEY}/printed")) == (404, "unknown-key")
    assert (
        ok(await supervisor.send("POST", "/accounts", OPENING, KEY))["account_number"]
        != slip["account_number"]
    )
    top_up = {"account": slip["account_number"], "pin": PIN, "amount_cents": 100}
    assert ok(await cashier.send("POST", "/accounts/top-ups", top_up, KEY))["balance_cents"] == 2100


async def test_two_copies_at_once_move_the_money_once(world):
    account = await world.account()
    body = account.login | {"amount_cents": 500}
    first, second = await world.race(
        *(account.cashier.send("POST", "/accounts/cash-outs", body, KEY) for _ in range(2))
    )
    assert ok(first) == ok(second)
    assert await account.balance() == 1500


async def test_a_repeat_gets_the_first_answer_though_the_request_would_now_be_refused(world):
    account = await world.account()
    body = {"account": account.slip["control_number"], "pin": PIN, "amount_cents": 500}
    first = ok(await account.cashier.send("POST", "/accounts/top-ups", body, KEY))
    await account.cashier.post("/accounts/slip-replacements", **account.login, **override())
    assert ok(await account.cashier.send("POST", "/accounts/top-ups", body, KEY)) == first


async def test_a_request_that_is_found_not_to_have_gone_through_never_does(world):
    account = await world.account()
    async with world.holding("SELECT FROM accounts FOR UPDATE"):
        everything = account.login | {"amount_cents": None}
        slow = asyncio.create_task(account.cashier.send("POST", "/accounts/cash-outs", everything, KEY))
        await world.until_blocked(1)
        assert await account.cashier.post(f"/answers/{KEY}", path="/api/v1/accounts/cash-outs") is None
    assert (refusal(await slow), await account.balance()) == ((409, "withdrawn"), 2000)


async def test_a_field_given_twice_is_refused_and_not_guessed_at(world):
    account = await world.account()
    body = f'{{"account": "{account.number}", "pin": "{PIN}", "amount_cents": 100, "amount_cents": null}}'
    headers = {
        "Authorization": f"Bearer {account.cashier.token}",
        "Idempotency-Key": KEY,
        "Content-Type": "application/json",
    }
    assert refusal(await world.http.post("/api/v1/accounts/cash-outs", content=body, headers=headers)) == (
        422,
        "malformed",
    )


async def test_a_refused_request_does_not_spend_its_key(world):
    account = await world.account()
    too_much = await account.cashier.send(
        "POST", "/accounts/cash-outs", account.login | {"amount_cents": 9000}, KEY
    )
    assert refusal(too_much) == (409, "not-enough")
    ok(await account.cashier.send("POST", "/accounts/cash-outs", account.login | {"amount_cents": 900}, KEY))


async def test_the_database_holds_no_pin_control_number_token_or_identity(world):
    cashier = await world.staff("harbour-cashier")
    slip = await cashier.post("/accounts", **OPENING | {"pin": "open sesame"})
    login = {"account": slip["account_number"], "pin": "open sesame"}
    second_slip = await cashier.post("/accounts/slip-replacements", **login, **override())
    token = (await world.terminal().post("/player-session", **login))["token"]
    dump = await world.dump()
    assert slip["account_number"] in dump
    for secret in (
        "open sesame",
        slip["control_number"],
        second_slip["control_number"],
        token,
        cashier.token,
        "DL-77310264",
    ):
        assert secret not in dump and secret.encode().hex() not in dump
