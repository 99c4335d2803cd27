import asyncio
from collections import Counter

import pytest

from fairhall._internal.accounts.gate import Payer
from fairhall._internal.games.holdem.commands.sales import Sell, Slip
from fairhall._internal.games.holdem.stored import CUT_OFF
from fairhall._internal.staff import logins
from fairhall._internal.store.pipeline import run
from fairhall._internal.store.pipeline.stored_answers import Retry
from tests.support.games.holdem import ADULT, at, balances, buy, make_draw, paper, slip, voucher, web_player
from tests.support.world import ok, refusal

KEY = "one-and-the-same"


async def sold(world):
    return [
        row[0] for row in await world.owner.fetch("SELECT tickets_sold FROM holdem_draws ORDER BY round_id")
    ]


async def test_a_full_slip_is_25_tickets_for_50_dollars_with_commission(world, clerk):
    tickets = await buy(clerk, hands=5, draws=5)
    assert [(t["draw"], t["serial"]) for t in tickets] == [
        (draw, serial) for draw in range(1, 6) for serial in range(1, 6)
    ]
    assert (tickets[0]["draw_day"], tickets[0]["draws_at"], tickets[0]["stake_cents"]) == (
        "2026-06-01",
        "2026-06-01T20:01:00-07:00",
        200,
    )
    assert len({ticket["control_number"] for ticket in tickets}) == 25
    retailer = f"retailer:{await world.venue_id('Anchor Pub')}"
    assert await balances(world) == {
        "till:1": -5000,
        "stakes": 5000,
        "commission": -250,
        retailer: 250,
        "reserve": -100_000,
        "jackpot": 100_000,
    }
    [takings] = (await clerk.get("/tills/shift"))["takings"]
    assert (takings["kind"], takings["cash_cents"], takings["commission_cents"]) == ("stake", 5000, 250)


@pytest.mark.parametrize(
    ("body", "refused"),
    [
        (slip(hands=6) | ADULT, (422, "slip-size")),
        (slip(draws=6) | ADULT, (422, "slip-size")),
        (slip(first_draw=2, draws=5) | ADULT, (409, "sales-closed")),
        (slip(hands=2) | ADULT | {"total_cents": 200}, (409, "not-as-shown")),
        (slip(), (422, "age-unconfirmed")),
    ],
)
async def test_a_slip_is_all_or_nothing(world, clerk, body, refused):
    before = await world.dump()
    assert await clerk.refused("/holdem/sales", **body) == refused
    assert await world.dump() == before


async def test_1260_tickets_sold_at_once_on_two_nodes_hold_each_pair_twice_and_no_table_card(world, new_node):
    clerks = [await world.staff("anchor-clerk"), await (await new_node(world)).staff("corner-clerk")]
    slips = await asyncio.gather(*(buy(clerks[n % 2], hands=1 + n % 5) for n in range(420)))
    tickets = [ticket for tickets in slips for ticket in tickets]
    assert sorted(ticket["serial"] for ticket in tickets) == list(range(1, 1261))
    pairs = Counter(tuple(ticket["pocket"]) for ticket in tickets)
    assert (len(pairs), set(pairs.values())) == (630, {2})
    record = await world.caller().get(f"/rounds/{(await make_draw(world))['id']}/record")
    assert len({card for pair in pairs for card in pair} | set(record["header"]["outcome"]["dealt"])) == 52
    assert {w["serial"]: w["cards"] for w in record["wagers"]} == {t["serial"]: t["pocket"] for t in tickets}


async def test_many_sales_share_one_commit_and_each_has_its_own_result(world, clerk):
    member = await logins.identify(world.store, clerk.token)
    payer = Payer(member.actor, member.workplace, clerk=member)
    asked = [("a", 1), ("b", 9), ("c", 1), ("a", 1)]
    results = await asyncio.gather(
        *(
            run(world.store, Sell(payer, Slip(draw, 1, 1, 200)), Retry("test", key, "sale", b"x"))
            for key, draw in asked
        ),
        return_exceptions=True,
    )
    assert [getattr(result, "code", None) or result.tickets[0].serial for result in results] == [
        1,
        "sales-closed",
        2,
        "repeated",
    ]
    assert await world.owner.fetchval("SELECT count(DISTINCT xmin::text) FROM holdem_tickets") == 1


async def test_a_sale_sent_to_two_nodes_at_once_is_made_once(world, clerk, new_node):
    elsewhere = (await new_node(world)).caller(clerk.token)
    first, second = await world.race(
        *(who.send("POST", "/holdem/sales", slip() | ADULT, KEY) for who in (clerk, elsewhere))
    )
    assert (ok(first), await sold(world)) == (ok(second), [1, 0, 0, 0, 0])


async def test_a_key_withdrawn_in_mid_batch_does_not_spoil_its_neighbours(world, clerk):
    member = await logins.identify(world.store, clerk.token)
    payer = Payer(member.actor, member.workplace, clerk=member)
    sales = [
        run(
            world.store,
            Sell(payer, Slip(1, 1, 1, 200)),
            Retry(member.actor, key, "/api/v1/holdem/sales", b"x"),
        )
        for key in (KEY, "another-key")
    ]
    async with world.holding("LOCK ledger_transactions IN SHARE MODE"):
        selling = asyncio.gather(*sales, return_exceptions=True)
        await world.until_blocked(1)
        assert await clerk.post(f"/answers/{KEY}", path="/api/v1/holdem/sales") is None
    withdrawn, made = await selling
    assert (withdrawn.code, made.tickets[0].serial) == ("repeated", 1)


async def test_a_sale_that_is_stuck_before_its_commit_holds_up_no_sale_on_another_node(
    world, clerk, new_node
):
    elsewhere = await (await new_node(world)).staff("corner-clerk")
    actor = (await logins.identify(world.store, clerk.token)).actor
    spend = f"""INSERT INTO retry_keys (actor, key, route, fingerprint, answer_box)
                VALUES ('{actor}', '{KEY}', '/api/v1/holdem/sales', '', '')"""
    async with world.holding(spend):
        stuck = asyncio.create_task(clerk.send("POST", "/holdem/sales", slip() | ADULT, KEY))
        await world.until_blocked(1)
        assert [ticket["serial"] for ticket in await buy(elsewhere, hands=2)] == [1, 2]
        assert not stuck.done()
    assert ok(await stuck)["tickets"][0]["serial"] == 3


async def test_two_nodes_that_commit_slips_for_the_same_draws_at_once_leave_no_gap(world, clerk, new_node):
    elsewhere = await (await new_node(world)).staff("corner-clerk")
    first, second = await world.race(
        buy(clerk, hands=2, draws=3),
        buy(elsewhere, first_draw=2, hands=1, draws=2),
        at="SELECT FROM holdem_draws FOR NO KEY UPDATE",
    )
    places = sorted((ticket["draw"], ticket["serial"]) for ticket in first + second)
    assert places == [(1, 1), (1, 2), *((draw, serial) for draw in (2, 3) for serial in (1, 2, 3))]


async def test_no_ticket_is_in_the_text_of_a_statement_which_postgresql_would_log(world, clerk):
    async def last_statement(hands):
        async with world.holding("SELECT FROM holdem_draws FOR NO KEY UPDATE"):
            sale = asyncio.create_task(buy(clerk, hands=hands))
            await world.until_blocked(1, "holdem_issue")
            text = await world.owner.fetchval(
                "SELECT query FROM pg_stat_activity WHERE datname = current_catalog AND wait_event_type = 'Lock'"
            )
        assert len(await sale) == hands
        return text

    assert await last_statement(1) == await last_statement(2)


async def test_a_repeat_after_the_draw_gets_the_first_answer(world, clerk):
    first = ok(await clerk.send("POST", "/holdem/sales", slip(hands=2, draws=2) | ADULT, KEY))
    await make_draw(world)
    await world.owner.execute("UPDATE venues SET time_zone = 'America/Toronto'")
    assert ok(await clerk.send("POST", "/holdem/sales", slip(hands=2, draws=2) | ADULT, KEY)) == first


async def test_a_sale_that_is_in_before_the_cut_off_is_sealed_with_its_draw(world, clerk):
    async with world.holding("LOCK holdem_tickets IN SHARE MODE"):
        sale = asyncio.create_task(buy(clerk, hands=2, draws=2))
        await world.until_blocked(1)
        await world.set_clock(at("20:00:45"))
        cut_off = asyncio.create_task(world.catch_up())
        await world.until_blocked(2)
    await asyncio.gather(sale, cut_off)
    assert await world.owner.fetchval("SELECT wager_count FROM rounds WHERE number = 1") == 2


async def test_a_sale_that_waits_past_the_cut_off_is_wholly_refused_though_no_node_has_closed_the_draw(
    world, clerk
):
    async with world.holding(CUT_OFF):
        sale = asyncio.create_task(clerk.refused("/holdem/sales", **slip(draws=3), **ADULT))
        await world.until_blocked(1)
        await world.set_clock(at("20:00:45"))
    assert (await sale, await sold(world)) == ((409, "sales-closed"), [0] * 5)


async def test_nobody_sees_a_tickets_cards_after_its_printing_or_before_its_draw(world, clerk):
    first = ok(await clerk.send("POST", "/holdem/sales", slip() | ADULT, KEY))["tickets"][0]
    await clerk.put(f"/answers/{KEY}/printed")
    again = ok(await clerk.send("POST", "/holdem/sales", slip() | ADULT, KEY))["tickets"][0]
    assert again == first | {"pocket": None, "control_number": None, "barcode": None}
    assert (await clerk.post("/holdem/counter-checks", **paper(first)))["ticket"]["pocket"] is None
    assert (await world.caller().post("/holdem/checks", **paper(first)))["pocket"] is None
    dump = await world.dump()
    assert first["control_number"] not in dump and not any(f'"{card}"' in dump for card in first["pocket"])


async def test_a_kiosk_spends_a_voucher_from_its_own_counter_which_cashes_what_is_left(world, clerk, kiosk):
    terms = await voucher(world, 500)
    assert await kiosk.refused("/holdem/sales", **slip()) == (422, "voucher")
    assert await world.terminal("corner", 1).refused("/holdem/sales", **slip(), **terms) == (
        404,
        "unknown-voucher",
    )
    assert await kiosk.refused("/holdem/sales", **slip(hands=3), **terms) == (409, "not-enough")
    await buy(kiosk, terms, hands=2)
    top_up = {"account": terms["voucher"], **ADULT}
    await clerk.post("/accounts/top-ups", **top_up, amount_cents=100_000)
    assert await clerk.refused("/accounts/top-ups", **top_up, amount_cents=100_000) == (409, "voucher-size")
    await clerk.post("/accounts/cash-outs", account=terms["voucher"], amount_cents=100_000)
    found = await kiosk.post("/vouchers/lookups", account=terms["voucher"])
    assert found["balance_cents"] == 100
    assert await clerk.refused("/accounts/closures", account=found["number"]) == (404, "unknown-account")
    assert (await clerk.post("/accounts/closures", account=terms["voucher"]))["cash_cents"] == 100
    assert await kiosk.refused("/holdem/sales", **slip(), **terms) == (409, "account-closed")


async def test_a_voucher_cashed_while_it_is_being_spent_is_not_spent_twice(world, clerk, kiosk):
    terms = await voucher(world, 400)
    bought, cashed = await world.race(
        kiosk.send("POST", "/holdem/sales", slip() | terms),
        clerk.send("POST", "/accounts/closures", {"account": terms["voucher"]}),
    )
    assert (ok(bought)["balance_cents"], ok(cashed)["cash_cents"]) == (200, 200)


async def test_an_account_has_25_tickets_in_a_draw_however_fast_it_asks(world):
    player = await web_player(world, 10_000)
    answers = await asyncio.gather(
        *(player.caller.send("POST", "/holdem/sales", slip(hands=5)) for _ in range(7))
    )
    assert [refusal(answer) for answer in answers if answer.is_error] == [(409, "ticket-limit")] * 2
    await buy(player.caller, {}, first_draw=2)
    assert (await sold(world), await player.balance()) == ([25, 1, 0, 0, 0], 4800)
