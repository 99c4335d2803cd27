"""After a release that lost time, what may have been paid in that time is not paid on trust."""

import pytest

from tests.support import people
from tests.support.games import holdem
from tests.support.recovery import SECOND_MANAGER, hold, release
from tests.support.world import override, refusal

ID = {"identity": people.identity()}


@pytest.fixture
async def world(new_world):
    world = await new_world(at=holdem.OPENING)
    await world.catch_up()
    return world


async def only_with_id_and_a_second_person(clerk, path, body, second):
    second = {"second": override(second)["second"]}
    assert (
        await clerk.refused(path, **body) == await clerk.refused(path, **body, **second) == (409, "id-needed")
    )
    assert await clerk.refused(path, **body, **ID) == (403, "second-needed")
    return await clerk.post(path, **body, **ID, **second)


async def test_an_older_ticket_and_voucher_take_id_and_a_second_person_and_newer_ones_do_not(world):
    [winner, *_] = await people.winners_among(world, await people.sell_some(world, 1))
    voucher = await holdem.voucher(world, 50_000)
    await hold(world)
    await release(world)
    await world.catch_up()
    clerk = await world.staff("anchor-clerk")
    assert (await clerk.post("/holdem/counter-checks", **holdem.paper(winner)))["is_older_than_loss"]
    await only_with_id_and_a_second_person(
        clerk, "/holdem/payments", holdem.paper(winner), "anchor-supervisor"
    )

    draw = (await world.caller().get("/holdem"))["coming"][-1]["number"]
    sale = await world.terminal("anchor").send(
        "POST", "/holdem/sales", holdem.slip(first_draw=draw) | voucher
    )
    assert refusal(sale) == (409, "voucher-older")
    part = {"account": voucher["voucher"], "amount_cents": 5}
    await only_with_id_and_a_second_person(clerk, "/accounts/cash-outs", part, "anchor-supervisor")
    cashed = await only_with_id_and_a_second_person(
        clerk, "/accounts/closures", {"account": voucher["voucher"]}, "anchor-supervisor"
    )
    assert cashed["cash_cents"] == 49_995
    assert await world.owner.fetchval("SELECT count(*) FROM overrides WHERE kind = 'pay-older'") == 3

    await clerk.post("/accounts/closures", account=(await holdem.voucher(world))["voucher"])
    [newer] = await holdem.buy(clerk, first_draw=draw)
    assert not (await clerk.post("/holdem/counter-checks", **holdem.paper(newer)))["is_older_than_loss"]


async def test_only_the_first_payment_of_a_balance_takes_them_even_if_all_of_it_was_staked(world):
    account, emptied, player = (
        await world.account(),
        await world.account(),
        await holdem.web_player(world, 200),
    )
    await emptied.cashier.post("/accounts/cash-outs", **emptied.login, amount_cents=None)
    await holdem.buy(player.caller, {})
    await hold(world)
    await release(world)
    cashier, part = await world.staff("harbour-cashier"), account.login | {"amount_cents": 500}
    await only_with_id_and_a_second_person(cashier, "/accounts/cash-outs", part, "harbour-supervisor")
    await cashier.post("/accounts/cash-outs", **part)
    await cashier.post("/accounts/top-ups", **emptied.login, amount_cents=500)
    await cashier.post("/accounts/cash-outs", **emptied.login, amount_cents=None)
    clerk = await world.staff("corner-clerk")
    assert await clerk.refused("/accounts/cash-outs", **player.login, amount_cents=None) == (
        409,
        "id-needed",
    )


async def test_a_claim_that_was_approved_must_be_approved_again(world):
    [winner, *_] = await people.winners_among(world, await people.sell_some(world, 1))
    officer = await world.staff("prize-payout-officer")
    await officer.post("/claims", **holdem.paper(winner), **ID)
    await officer.put("/claims/1/form")
    await (await world.staff("admin")).put("/claims/1/decision", approved=True)
    await hold(world)
    await release(world)
    officer = await world.staff("prize-payout-officer")
    assert await officer.refused("/claims/1/payment") == (409, "claim-signed")
    await (await world.staff("admin")).put("/claims/1/decision", approved=True)
    await officer.post("/claims/1/payment")


async def test_a_clean_release_makes_nothing_older(world):
    account = await world.account()
    await hold(world)
    await (await world.staff("admin")).post(
        "/hold/release", note="Moved", nothing_lost=True, second=SECOND_MANAGER
    )
    await (await world.staff("harbour-cashier")).post(
        "/accounts/cash-outs", **account.login, amount_cents=None
    )
