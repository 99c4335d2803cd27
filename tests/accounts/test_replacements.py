import json

import pytest

from tests.support.logins import STRONG, hire
from tests.support.world import PIN, ok, override, refusal


async def test_a_replaced_slip_is_void_and_the_act_is_on_record(world):
    account = await world.account()
    slip = await account.cashier.post("/accounts/slip-replacements", **account.login, **override())
    assert (slip["account_number"], slip["balance_cents"]) == (account.number, 2000)
    assert await account.cashier.refused("/accounts/lookups", account=account.slip["control_number"]) == (
        409,
        "slip-replaced",
    )
    assert (await account.cashier.post("/accounts/lookups", account=slip["control_number"]))[
        "number"
    ] == account.number
    row = await world.owner.fetchrow(
        "SELECT o.*, username FROM overrides o JOIN staff s ON s.id = second_staff_id"
    )
    assert (row["reason"], row["username"]) == (override()["reason"], "harbour-supervisor")
    assert (
        json.loads(world.store.keys.decrypt(row["identity_box"], f"identity {row['subject']}"))
        == override()["identity"]
    )


@pytest.mark.parametrize(
    ("change", "refused"),
    [
        (override("harbour-cashier"), (403, "same-person")),
        (override("summit-supervisor"), (403, "wrong-second-person")),
        (override("auditor"), (403, "wrong-second-person")),
        (override(password="not the password"), (403, "wrong-second-login")),
        ({"reason": " "}, (422, "malformed")),
        ({"identity": {"name": "Test Player"}}, (422, "malformed")),
    ],
)
async def test_both_acts_take_a_second_person_a_reason_and_id(world, change, refused):
    account = await world.account()
    slip = account.slip["control_number"]
    assert (
        await account.cashier.refused("/accounts/slip-replacements", **account.login, **override() | change)
        == refused
    )
    assert (
        await account.cashier.refused(
            "/accounts/pin-resets", account=slip, new_pin="9999", **override() | change
        )
        == refused
    )
    await account.cashier.post("/accounts/top-ups", account=slip, pin=PIN, amount_cents=100)


async def test_a_new_pin_signs_the_account_out_and_lifts_its_hold(world):
    account = await world.account()
    player = await world.seat(account)
    for _ in range(5):
        await world.terminal().refused("/player-session", account=account.number, pin="0000")
    await account.cashier.post(
        "/accounts/pin-resets", account=account.slip["control_number"], new_pin="9999", **override()
    )
    assert refusal(await player.send("GET", "/player-session")) == (401, "signed-out")
    assert await world.terminal().refused("/player-session", **account.login) == (403, "wrong-pin")
    await world.terminal().post("/player-session", account=account.number, pin="9999")


async def test_with_neither_slip_nor_pin_one_of_the_two_must_be_a_supervisor(world):
    account = await world.account()
    await hire(world, "relief", "cashier", await world.venue_id())
    reset = {"account": account.number, "new_pin": "9999"}
    assert await account.cashier.refused("/accounts/pin-resets", **reset, **override("relief", STRONG)) == (
        403,
        "wrong-second-person",
    )
    await account.cashier.post("/accounts/pin-resets", **reset, **override())


async def test_a_cash_out_on_the_old_pin_cannot_slip_in_behind_a_reset(world):
    account = await world.account()
    reset = account.cashier.send(
        "POST", "/accounts/pin-resets", {"account": account.number, "new_pin": "9999", **override()}
    )
    thief = account.cashier.send("POST", "/accounts/cash-outs", account.login | {"amount_cents": None})
    reset, thief = await world.race(reset, thief, at="LOCK overrides IN SHARE MODE")
    assert (ok(reset)["balance_cents"], refusal(thief)) == (2000, (409, "account-changed"))


async def test_a_second_person_at_another_screen_approves_one_exact_act_once(world):
    account, other = await world.account(), await world.account()
    cashier, supervisor = account.cashier, await world.staff("harbour-supervisor")
    grounds = {name: override()[name] for name in ("reason", "identity")}
    asked = (
        await cashier.post("/approvals", act="replace-slip", subject=f"account {account.number}", **grounds)
    )["id"]
    replacement, decision = {**account.login, **grounds, "second": asked}, f"/approvals/{asked}/decision"
    assert await cashier.refused("/accounts/slip-replacements", **replacement) == (403, "not-approved")

    stranger = await world.staff("summit-supervisor")
    assert [await who.items("/approvals") for who in (cashier, stranger)] == [[], []]
    assert refusal(await cashier.send("PUT", decision, {"approved": True})) == (403, "same-person")
    assert refusal(await stranger.send("PUT", decision, {"approved": True})) == (403, "wrong-second-person")
    assert [one["request"]["reason"] for one in await supervisor.items("/approvals")] == [grounds["reason"]]
    await supervisor.put(decision, approved=True)

    for change in (other.login, {"reason": "Something else"}):
        assert await cashier.refused("/accounts/slip-replacements", **replacement | change) == (
            403,
            "not-approved",
        )
    await cashier.post("/accounts/slip-replacements", **replacement)
    assert await cashier.refused("/accounts/slip-replacements", **replacement) == (403, "not-approved")
    assert (await cashier.get(f"/approvals/{asked}"))["state"] == "used"
