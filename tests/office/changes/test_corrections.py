"""Cash that was keyed wrongly."""

import pytest

from tests.support.games.starship import Play
from tests.support.office import second
from tests.support.world import ok, refusal

WHY = {"reason": "Keyed wrongly"}


@pytest.fixture
async def keyed(world):
    """$200 for $20."""
    return await world.account(20_000)


def correction(transaction_id, cents):
    return {"transaction_id": transaction_id, "correct_cents": cents}


async def propose(account, cents=2000):
    return await account.cashier.post(
        "/changes/reversals", **correction(account.slip["transaction_id"], cents), **WHY
    )


async def listed(account):
    return (await account.cashier.post("/accounts/corrections", account=account.number))["items"]


async def losses(world):
    return await world.owner.fetchval(
        "SELECT coalesce(-sum(amount_cents), 0) FROM ledger_entries WHERE account = 'correction-losses'"
    )


async def test_a_waiting_correction_shows_holds_its_sum_and_is_proposed_once(world, keyed):
    cashier, change = keyed.cashier, await propose(keyed)
    assert (await cashier.post("/accounts/lookups", account=keyed.number))["held_cents"] == 18_000
    assert [(one["state"], one["keyed_cents"], one["correct_cents"]) for one in await listed(keyed)] == [
        ("waiting", 20_000, 2000)
    ]
    waiting = (409, "correction-waiting")
    again = correction(keyed.slip["transaction_id"], 500)
    assert await cashier.refused("/changes/reversals", **again, **WHY) == waiting
    for cents in (None, 2005):
        assert await cashier.refused("/accounts/cash-outs", **keyed.login, amount_cents=cents) == waiting
    assert await cashier.refused("/accounts/closures", **keyed.login) == waiting
    await cashier.post("/accounts/cash-outs", **keyed.login, amount_cents=2000)
    play = await Play.choose(world, await world.seat(keyed))
    assert refusal(await play.player.send("POST", f"{play.path}/start", await play.start_body())) == waiting
    await cashier.put(f"/changes/{change['id']}/decision", approved=False)
    assert (await cashier.post("/accounts/cash-outs", **keyed.login, amount_cents=None))[
        "cash_cents"
    ] == 18_000


async def test_a_cash_out_that_races_the_proposal_cannot_take_what_it_holds(world, keyed):
    body = correction(keyed.slip["transaction_id"], 2000) | WHY
    proposed, cashed = await world.race(
        keyed.cashier.send("POST", "/changes/reversals", body),
        keyed.cashier.send("POST", "/accounts/cash-outs", keyed.login | {"amount_cents": 20_000}),
        at="LOCK proposals IN SHARE MODE",
    )
    assert (ok(proposed)["state"], refusal(cashed)) == ("waiting", (409, "correction-waiting"))


async def test_what_has_already_gone_is_the_halls_loss_and_a_preview_says_so_first(world, keyed):
    await keyed.cashier.post("/accounts/cash-outs", **keyed.login, amount_cents=5000)
    body = correction(keyed.slip["transaction_id"], 2000)
    preview = await keyed.cashier.post("/changes/reversals/previews", **body)
    assert preview["effects"][-1] == {"figure": "Balance", "old": "$150.00", "new": "$0.00"}
    assert preview["warnings"][0].startswith("$30.00 has been spent or cashed")
    assert await listed(keyed) == []
    await keyed.cashier.post("/changes/reversals", **body, **second())
    assert (await keyed.balance(), await losses(world)) == (0, 3000)


async def test_a_mistyped_correction_is_itself_corrected(world, keyed):
    first = keyed.slip["transaction_id"]
    await keyed.cashier.post("/changes/reversals", **correction(first, 200), **second())
    assert await keyed.cashier.refused("/changes/reversals", **correction(first, 2000), **second()) == (
        409,
        "already-reversed",
    )
    [made] = await listed(keyed)
    await keyed.cashier.post("/changes/reversals", **correction(made["correction_id"], 2000), **second())
    assert await keyed.statement() == [("deposit", 20_000), ("reversal", -19_800), ("reversal", 1800)]


async def test_a_drop_larger_than_the_till_is_flagged_in_silence_and_two_staff_reverse_it(world):
    cashier, admin = await world.staff("harbour-cashier"), await world.staff("admin")
    await cashier.post("/tills/transfers", kind="float", amount_cents=10_000)
    till = await cashier.post("/tills/transfers", kind="drop", amount_cents=900_000)
    assert till["count"] is None
    assert [alert["kind"] for alert in await admin.items("/alerts")] == ["drop-exceeds-till"]
    drop = till["transfers"][-1]["transaction_id"]
    await cashier.post("/changes/reversals", **correction(drop, 9000), **second())
    counted = await cashier.post(f"/tills/{till['id']}/count", counted_cents=1000)
    assert (counted["drops_cents"], counted["count"]["over_cents"]) == (9000, 0)


async def test_a_look_up_names_an_unfinished_game(world, keyed):
    await (await Play.choose(world, await world.seat(keyed))).start()
    [sentence] = (await keyed.cashier.post("/accounts/lookups", account=keyed.number))["unfinished"]
    assert "Starship" in sentence
