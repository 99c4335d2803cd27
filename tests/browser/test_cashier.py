import re

import pytest
from playwright.async_api import expect

from fairhall._internal.venues.staff import DEMO_PASSWORD
from tests.support.screens import box, button, fill, heading, keys
from tests.support.world import PIN

OVERRIDE = {
    "Name on ID": "Test Player",
    "Kind of ID": "Passport",
    "ID number": "AB123456",
    "Reason": "Left on the bus",
    "Their username": "harbour-supervisor",
    "Their password": DEMO_PASSWORD,
}


@pytest.fixture
async def cashier(hall, browser):
    page = await browser.open(hall, "/cashier?demo=harbour-cashier")
    await expect(box(page, "Slip or account number")).to_be_focused()
    return page


async def shown(cashier, text):
    await expect(cashier.get_by_role("region", name="Account", exact=True)).to_contain_text(text)


async def done(cashier, title):
    await expect(heading(cashier, title)).to_be_visible()
    await keys(cashier, "", "1234567890")  # Neither a stray Enter nor the next scan ends it.
    await expect(heading(cashier, title)).to_be_visible()
    await cashier.keyboard.press("d")


async def test_a_scanner_and_the_keyboard_work_the_whole_counter(hall, cashier, browser):
    await browser.look(cashier, "cashier-empty")
    await cashier.keyboard.press("n")
    await keys(cashier, "20,00")
    await cashier.keyboard.press("Space")
    await cashier.keyboard.press("Tab")
    await keys(cashier, PIN, PIN)
    await done(cashier, "Account opened")
    await cashier.keyboard.press("p")
    _, [control_number] = await browser.read_paper(cashier, "paper-slip")
    await cashier.keyboard.press("d")
    await shown(cashier, "$20.00")
    await cashier.keyboard.press("q")

    await keys(cashier, control_number)
    await shown(cashier, "$20.00")
    await cashier.keyboard.press("t")
    await keys(cashier, "5", "0000")
    await expect(cashier.get_by_text("That PIN is wrong.")).to_be_visible()
    await browser.look(cashier, "cashier-refused")
    await keys(cashier, PIN)
    await done(cashier, "Topped up")
    await shown(cashier, "$25.00")
    await cashier.keyboard.press("w")
    await keys(cashier, "7.50", PIN)
    await done(cashier, "Cashed out")
    await shown(cashier, "$17.50")
    await cashier.keyboard.press("s")
    await expect(cashier.locator("#printer")).to_contain_text("Statement")
    statement, _ = await browser.read_paper(cashier, "paper-statement")
    assert re.findall(r"[+−]\$[\d.]+", statement) == ["+$20.00", "+$5.00", "−$7.50"]
    await cashier.keyboard.press("x")
    await keys(cashier, PIN)
    await done(cashier, "Account closed")
    await shown(cashier, "Closed")
    assert await hall.till_cents("harbour-cashier") == (2500, 2500)


async def test_a_lost_slip_and_a_forgotten_pin_take_a_second_person(hall, cashier, browser):
    account = await hall.account()
    await button(cashier, "Find an account").click()
    choice = button(cashier, re.compile(account.number[-4:]))
    await expect(choice).to_be_visible()
    await browser.look(cashier, "cashier-find")
    await choice.click()
    await button(cashier, "Lost slip").click()
    await fill(cashier, {"PIN": PIN, **OVERRIDE, "Their username": "harbour-cashier"})
    await button(cashier, "Replace slip").click()
    await expect(cashier.get_by_text("The second person must be someone else.")).to_be_visible()
    await browser.look(cashier, "cashier-lost-slip")
    await fill(cashier, OVERRIDE)
    await button(cashier, "Replace slip").click()
    await button(cashier, "Print slip").click()
    _, [replacement] = await browser.read_paper(cashier, "paper-replacement")
    await button(cashier, "Slip is printed").click()
    await shown(cashier, replacement[-4:])

    await keys(cashier, account.slip["control_number"])
    await expect(cashier.get_by_text("This slip is void.")).to_be_visible()
    await keys(cashier, replacement)
    await button(cashier, "Forgotten PIN").click()
    await fill(cashier, {"New PIN": "tulip", "New PIN again": "tulip", **OVERRIDE})
    await button(cashier, "Reset PIN").click()
    await done(cashier, "PIN reset")
    session = await hall.terminal().post("/player-session", account=account.number, pin="tulip")
    assert session["player"]["balance_cents"] == 2000


async def test_a_reload_before_the_answer_brings_back_the_slip_and_opens_one_account(hall, cashier, browser):
    async def lose_the_answer(route):
        await route.fetch()
        await cashier.evaluate("location.reload()")

    await cashier.route("**/api/v1/accounts", lose_the_answer, times=1)
    await button(cashier, "New account").click()
    await fill(cashier, {"Cash taken": "20", "PIN": "secret-pin", "PIN again": "secret-pin"})
    await cashier.get_by_label("19 or older").check()
    await button(cashier, "Open account").click()
    await button(cashier, "Print slip").click()
    _, codes = await browser.read_paper(cashier, "paper-slip")
    assert len(codes) == 1
    assert "secret-pin" not in await cashier.evaluate("JSON.stringify([sessionStorage, localStorage])")
    assert await hall.owner.fetchval("SELECT count(*) FROM accounts") == 1


async def test_a_reload_during_a_slow_cash_out_withdraws_it_before_saying_that_no_money_moved(hall, cashier):
    account = await hall.account()
    await keys(cashier, account.number)
    await shown(cashier, "$20.00")
    async with hall.holding("SELECT FROM accounts FOR UPDATE"):
        await cashier.keyboard.press("c")
        await keys(cashier, PIN)
        await hall.until_blocked(1)
        await cashier.reload()
        await expect(cashier.get_by_text("No money moved.")).to_be_visible()
    await account.cashier.post("/accounts/top-ups", **account.login, amount_cents=100)
    assert await account.statement() == [("deposit", 2000), ("deposit", 100)]


async def test_a_slip_whose_confirmation_is_delayed_is_not_taken_for_the_next_players(hall, cashier):
    await cashier.route("**/printed", lambda route: route.abort())
    for amount in ("$20.00", "$50.00"):
        await button(cashier, "New account").click()
        await fill(cashier, {"Cash taken": amount, "PIN": PIN, "PIN again": PIN})
        await cashier.get_by_label("19 or older").check()
        await button(cashier, "Open account").click()
        await button(cashier, "Print slip").click()
        await button(cashier, "Slip is printed").click()
        await shown(cashier, amount)


async def test_amounts_are_read_as_people_type_them(cashier):
    understood = {
        "20": 2000,
        "$20.00": 2000,
        "20,00": 2000,
        " 20.5 ": 2050,
        ".50": 50,
        "20 $": 2000,
        "19.99": 1999,
    }
    understood |= {"1,000.00": 100_000, "1 000,50": 100_050, "1000": 100_000, "20.": 2000}
    refused = {"1,000": "ambiguous", "1.234": "ambiguous"}
    refused |= dict.fromkeys(["", "0", "-5", "1e3", "twenty", "2 0", "20.0.0", "1" * 28], "malformed")
    read = await cashier.evaluate(
        """async (texts) => {
            const { readMoney } = await import("/static/js/lib/format.js");
            return texts.map((text) => { try { return readMoney(text); } catch (refusal) { return refusal.code; } });
        }""",
        [*understood, *refused],
    )
    assert read == [*understood.values(), *refused.values()]
