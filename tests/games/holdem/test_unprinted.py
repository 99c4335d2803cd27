"""Tickets that did not print."""

from tests.support.games.holdem import ID, at, buy, make_draw, raising, voucher
from tests.support.world import override


def failure(*tickets):
    return {"control_numbers": [ticket["control_number"] for ticket in tickets]}


async def test_a_failure_is_taken_until_the_first_card_and_the_name_may_follow_the_draw(world, clerk):
    [ticket], [other] = await buy(clerk), await buy(clerk)
    await world.run_to(at("20:00:55"))
    assert (await clerk.post("/holdem/unprinted", **failure(ticket)))["recorded"] == 1
    await world.run_to(at("20:01:00"))
    assert await clerk.refused("/holdem/unprinted", **failure(other)) == (409, "sales-closed")
    await make_draw(world)
    await clerk.post("/holdem/unprinted", **failure(ticket), customer="Test Winner")
    assert [one["customer"] for one in await clerk.items("/holdem/unprinted")] == ["Test Winner"]
    assert await clerk.refused("/holdem/unprinted", **failure(ticket), customer="Other Person") == (
        409,
        "already-recorded",
    )


async def test_a_kiosk_neither_records_a_failure_nor_names_its_customer_without_a_voucher(
    world, kiosk, clerk
):
    buyer, needed = await voucher(world), (422, "voucher-needed")
    [ticket] = await buy(kiosk, buyer)
    assert await kiosk.refused("/holdem/unprinted", **failure(ticket)) == needed
    assert await clerk.items("/holdem/unprinted") == []
    await kiosk.post("/holdem/unprinted", **failure(ticket), **buyer)
    assert await kiosk.refused("/holdem/unprinted", **failure(ticket), customer="Other Person") == needed
    assert [one["customer"] for one in await clerk.items("/holdem/unprinted")] == [""]


async def test_at_a_kiosk_it_takes_the_voucher_that_paid_and_the_same_visit(world, kiosk):
    buyer, passer_by = await voucher(world), await voucher(world)
    first, second, third = await buy(kiosk, buyer, hands=3, first_draw=5)
    assert await kiosk.refused("/holdem/unprinted", **failure(first), **passer_by) == (403, "not-the-buyer")
    await kiosk.post("/holdem/unprinted", **failure(first), **buyer)
    await world.run_to(at("20:00:10"))
    [raised] = (await kiosk.post("/holdem/raises", **raising(second, 400), **passer_by))["tickets"]
    assert await kiosk.refused("/holdem/unprinted", **failure(raised), **buyer) == (403, "not-the-buyer")
    await kiosk.post("/holdem/unprinted", **failure(raised), **passer_by)
    await world.set_clock(at("20:05:06"))
    assert await kiosk.refused("/holdem/unprinted", **failure(third), **buyer) == (403, "visit-over")


async def test_the_payout_office_lists_winners_first_and_pays_only_the_recorded_name(world, clerk):
    tickets = [ticket for _ in range(6) for ticket in await buy(clerk, hands=4)]
    await clerk.post("/holdem/unprinted", **failure(*tickets), customer="Test Winner")
    await make_draw(world)
    officer, found, cursor = await world.staff("prize-payout-officer"), [], 0
    while cursor is not None:
        page = await officer.get(f"/holdem/unprinted?limit=5&cursor={cursor}")
        found, cursor = found + [one["ticket"] for one in page["items"]], page["next"]
    states = [ticket["state"] for ticket in found]
    assert len({ticket["serial"] for ticket in found}) == 24 and states == sorted(states, reverse=True)
    asked = {"draw": 1, "serial": found[0]["serial"]} | override("prize-supervisor")
    assert await officer.refused("/holdem/unprinted/payments", **asked) == (403, "wrong-identity")
    await officer.post("/holdem/unprinted/payments", **asked | {"identity": ID | {"name": "WINNER, Test"}})
