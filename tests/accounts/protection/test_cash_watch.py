"""Cash in and out over 24 hours."""

import pytest

from tests.support.games.holdem import OPENING, at, web_player
from tests.support.office import approved_claim, report
from tests.support.people import alerts, fund, identity, sell_some, winners_among
from tests.support.world import ok


@pytest.fixture
async def world(new_world):
    return await new_world(at=OPENING, most_deposit_cents=2_000_000)


async def large_cash(world):
    columns = "direction", "person", "account_total_cents", "person_total_cents"
    return [tuple(map(row.get, columns)) for row in await report(await world.staff("auditor"), "large-cash")]


async def test_12350_dollars_in_small_sums_is_reported_and_raises_one_alert(world):
    account = await world.account(95_000)
    for _ in range(12):
        await account.cashier.post("/accounts/top-ups", **account.login, amount_cents=95_000)
    assert await large_cash(world) == [
        ("in", "Not identified", cents, None) for cents in (1_045_000, 1_140_000, 1_235_000)
    ]
    [alert] = await alerts(world, "large-cash")
    assert f"$10,450.00 in cash has been paid in for account {account.number}" in alert["sentence"]
    await account.cashier.post("/accounts/closures", **account.login, identity=identity())
    assert (await large_cash(world))[-1] == ("out", "Test Person", 1_235_000, 1_235_000)
    assert len(await alerts(world, "large-cash")) == 2


async def test_cash_counts_for_24_hours_and_no_longer(world):
    account = await world.account(600_000)
    for moment, rows in (("20:00:05", 0), ("20:00:06", 1)):
        await world.set_clock(at(moment, "2026-06-02"))
        await (await world.staff("harbour-cashier")).post(
            "/accounts/top-ups", **account.login, amount_cents=500_000
        )
        assert len(await large_cash(world)) == rows


async def test_a_persons_cash_is_summed_over_accounts_and_venues_with_what_came_before_their_id(world):
    harbour, summit = await world.account(300_000), await world.account(300_000, "summit")
    await web_player(world, 300_000, name="Renée Échantillon")
    await web_player(world, 300_000, name="Other Person")
    await harbour.cashier.post(
        "/accounts/top-ups", **harbour.login, amount_cents=100, identity=identity("ECHANTILLON, RENEE")
    )
    await summit.cashier.post(
        "/accounts/cash-outs", **summit.login, amount_cents=100, identity=identity("Renee Echantillon", "X1")
    )
    assert await large_cash(world) == []
    await summit.cashier.post("/accounts/top-ups", **summit.login, amount_cents=99_900)
    assert await large_cash(world) == [("in", "Renee Echantillon", 399_900, 1_000_000)]
    assert "chantillon" not in (await world.dump()).lower()


async def test_deposits_that_were_anonymous_are_reported_once_id_at_the_cash_outs_joins_them(world):
    for hall in ("harbour", "summit"):
        account = await world.account(600_000, hall)
        await account.cashier.post(
            "/accounts/cash-outs", **account.login, amount_cents=300_000, identity=identity()
        )
    assert await large_cash(world) == [("in", "Test Person", 600_000, 1_200_000)]
    assert len(await alerts(world, "large-cash")) == 1
    assert await world.owner.fetchval("SELECT count(*) FROM trail WHERE kind = 'looked-up'") == 1


async def test_one_persons_deposits_that_race_at_two_venues_count_each_other(world):
    accounts = [await world.account(100), await world.account(100, "summit")]
    body = {"amount_cents": 500_000, "identity": identity()}
    raced = await world.race(
        *(one.cashier.send("POST", "/accounts/top-ups", one.login | body) for one in accounts)
    )
    assert all(map(ok, raced)) and [row[3] for row in await large_cash(world)] == [1_000_200]


async def test_a_claim_counts_with_its_claimants_cash_outs(new_world):
    world = await new_world(cash_report_cents=2005)
    await world.run_to(OPENING)
    [ticket, *_] = await winners_among(world, await sell_some(world, 1))
    account = await world.account()
    await account.cashier.post("/accounts/closures", **account.login, identity=identity())
    claim = await approved_claim(world, ticket["control_number"], identity("Test Married", "ab 123-456"))
    paid = await (await world.staff("prize-payout-officer")).post(f"/claims/{claim}/payment")
    assert await large_cash(world) == [("out", "Test Married", None, 2000 + paid["prize_cents"])]


async def test_12000_dollars_is_not_cashed_out_without_id_even_in_parts(world):
    account = await world.account(1_200_000)
    cashier, login = account.cashier, account.login
    assert await cashier.refused("/accounts/cash-outs", **login, amount_cents=None) == (409, "id-needed")
    assert await cashier.refused("/accounts/closures", **login) == (409, "id-needed")
    await cashier.post("/accounts/cash-outs", **login, amount_cents=299_995)
    assert await cashier.refused("/accounts/cash-outs", **login, amount_cents=5) == (409, "id-needed")
    await cashier.post("/accounts/cash-outs", **login, amount_cents=5, identity=identity())
    await cashier.post("/accounts/cash-outs", **login, amount_cents=500_000)
    await world.set_clock(at("20:00:05", "2026-06-02"))
    cashier = await world.staff("harbour-cashier")
    assert await cashier.refused("/accounts/closures", **login) == (409, "id-needed")


async def test_the_id_for_a_web_accounts_cash_out_must_be_its_holders(world):
    player, officer = (
        await web_player(world, 0, name="Test Person"),
        await world.staff("prize-payout-officer"),
    )
    assert await fund(officer, player, 400_000) == "taken"
    asked = player.login | {"amount_cents": None}
    assert await officer.refused("/accounts/cash-outs", **asked) == (409, "id-needed")
    for wrong in (identity("Other Person"), identity(born_on="1990-05-18")):
        assert await officer.refused("/accounts/cash-outs", **asked, identity=wrong) == (
            403,
            "wrong-identity",
        )
    await officer.post("/accounts/cash-outs", **asked, identity=identity())
