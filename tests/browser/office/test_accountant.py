"""An accountant's month in the Office: invoices, payments, a credit note, statements and the close."""

import re

import pytest
from playwright.async_api import expect

from fairhall._internal.staff.credentials import DEMO_PASSWORD
from tests.support.books import NEXT_MONTH, lose_a_game
from tests.support.browser.screens import (
    box,
    button,
    fill,
    go,
    heading,
    reload_with_the_answer_lost,
)
from tests.support.games import holdem
from tests.support.games.starship import played
from tests.support.office import close_days, start_office_jobs, trial_balance


def agreed(username="admin"):
    return {"Their username": username, "Their password": DEMO_PASSWORD}


async def printed(browser, page, label, name):
    await button(page, label).last.click()
    [text], _ = await browser.read_pages(page, name)
    return " ".join(text.split())


async def set_the_split(world, browser):
    office = await browser.open(world, "/office?demo=admin#splits")
    await box(office, "Venue").fill("harbour")
    await button(office, "Show").click()
    await button(office, "Change the split").click()
    await expect(office.get_by_text("Empty is today.")).to_be_visible()
    await button(office, "Add a charity").click()
    for place, rate in enumerate(("50", "30", "10", "10")):
        await box(office, "% of the net").nth(place).fill(rate)
    for place, name in ((2, "Lions <b>"), (3, "Scouts")):
        await box(office, "Name").nth(place).fill(name)
    await button(office, "Add a tier for the hall").click()
    await fill(office, {"Of the net above": "0.50", "The hall's %": "10", "Reason": "As agreed"})
    await office.get_by_label("Pool the charities' part").check()
    await fill(office, agreed("second-admin"))
    await browser.look(office, "books-split-editor")
    await button(office, "Propose").click()
    await button(office, "Close").click()
    await expect(office.get_by_text("10% of a week's net above $0.50")).to_be_visible()
    await office.close()

    hall = await browser.open(world, "/office?demo=harbour-supervisor#splits")
    await button(hall, "Record").click()
    await button(hall, "Add a session").click()
    await button(hall, "Add a session").click()
    for place, name in enumerate(("Lions <b>", "Scouts", "Lions <b>", "Lions <b>"), 1):
        await box(hall, f"Session {place}").select_option(name)
    await browser.look(hall, "books-record-sessions")
    await button(hall, "Save").dblclick()
    await expect(hall.get_by_role("row", name="today")).to_contain_text("Lions <b> (3), Scouts")
    await browser.look(hall, "books-splits")
    await hall.close()


async def issue_invoices(office, browser):
    await expect(office.get_by_text("Invoices do not say your address or how to pay you")).to_be_visible()
    await button(office, "Sender's details").click()
    await fill(office, {"Address": "1 Wharf Road", "How to pay": "Transfer to 12345", "Reason": "First use"})
    await fill(office, agreed())
    await browser.look(office, "books-sender")
    await button(office, "Propose").click()
    await button(office, "Close").click()
    await expect(office.get_by_text("Invoices do not say")).to_have_count(0)

    await button(office, "Issue invoices").click()
    await expect(office.get_by_text("Anchor Pub traded before Fairhall could invoice")).to_be_visible()
    await browser.look(office, "books-run-refused")
    await box(office, "From").fill("2026-06-02")
    await expect(office.get_by_text("No closed week or month is waiting")).to_be_visible()
    await button(office, "Issue").click()
    await expect(office.get_by_text("The days before 2026-06-02 will never be invoiced.")).to_be_visible()
    await expect(box(office, "Their username")).to_be_visible()
    await browser.look(office, "books-run-from")
    await box(office, "From").fill("2026-06-01")
    await expect(office.get_by_text("Summit Hall: No split applies")).to_be_visible()
    await browser.look(office, "books-run")
    await expect(office.get_by_text("3 invoices to issue.")).to_be_visible()
    await button(office, "Issue").dblclick()
    await button(office, "Print them, with charities' statements").click()
    await expect(office.locator("#printer .sheet")).to_have_count(5)
    pages, _ = await browser.read_pages(office, "books-run")
    invoice, lions, *_, pub = (" ".join(page.split()) for page in pages)
    for words in (
        "Coast Gaming 1 Wharf Road",
        "Pay by 2026-07-15",
        "Total of this invoice $19.80",
        "Transfer to 12345 Quote INV-1",
        "30% of $0.50, plus 10% of the $0.50 above the week's first $0.50",
    ):
        assert words in invoice
    assert "Lions <b>" in lions and "Due to you from Coast Gaming $0.15" in lions
    assert "5% of sales of $10.00" in pub and "Nothing is left to share" not in invoice
    await button(office, "Close").click()
    await browser.look(office, "books-invoices")


async def pay_too_much_and_cancel(world, office, browser):
    await button(office.get_by_role("row", name="Harbour Hall"), "Open").click()
    await button(office, "Record a payment").first.click()
    await fill(office, {"Amount": "25", "Paid on": "2026-06-30", "Reference": "Cheque 1"})
    await expect(office.get_by_text("That is $5.20 more than is owed.")).to_be_visible()
    await browser.look(office, "books-payment")
    await office.get_by_label("They are not here").check()
    await button(office, "Record").dblclick()
    approver = await browser.open(world, "/office?demo=admin#changes")
    await expect(heading(approver, re.compile("Record a payment from Harbour Hall"))).to_be_visible()
    await browser.look(approver, "books-approval")
    await button(approver, "Approve").click()
    await expect(office.get_by_text("Harbour Hall is owed $5.20 in all")).to_be_visible()
    await approver.close()
    await button(office.get_by_role("row", name="Scouts"), "Record a payment").click()
    await fill(office, {"Reference": "Cheque 2"} | agreed())
    await button(office, "Record").click()
    await expect(button(office.get_by_role("row", name="Scouts"), "Record a payment")).to_have_count(0)
    await browser.look(office, "books-invoice")

    await button(office, "Cancel by credit note").click()
    await fill(office, {"Reason": "A session was missed"} | agreed())
    await browser.look(office, "books-cancel")
    await button(office, "Issue the credit note").dblclick()
    note = await printed(browser, office, "Print credit note", "books-credit-note")
    assert "Credit note 1" in note and "Taken off what you owe $19.80" in note
    cancelled = await printed(browser, office, "Print", "books-cancelled")
    assert "CANCELLED" in cancelled and not re.search("Pay by|How to pay", cancelled)
    await button(office, "All invoices").click()
    await button(office, "Issue invoices").click()
    await expect(office.get_by_text("1 invoice to issue.")).to_be_visible()
    await button(office, "Issue").click()
    await button(office, "Close").click()
    await button(office.get_by_role("row", name="Settled"), "Open").click()
    await expect(heading(office, re.compile("Invoice 4"))).to_be_visible()
    again = await printed(browser, office, "Print", "books-again")
    assert "This replaces invoice 1" in again and "In all, in your favour −$5.20" in again
    assert "Pay by" not in again


async def keep_the_accounts(office, browser):
    await button(office, "Open the account").click()
    await expect(office.get_by_role("region", name="Statement")).to_contain_text("Credit note 1")
    await button(office, "All accounts").click()
    await expect(office.get_by_role("row", name="Harbour Hall")).to_contain_text("−$5.20")
    await browser.look(office, "books-accounts")
    assert "Total $29.50" in await printed(browser, office, "Print", "books-debtors")
    await button(office.get_by_role("row", name="Harbour Hall"), "Open").click()
    await button(office, "Payment to the venue").click()
    await expect(box(office, "Amount")).to_have_value("5.20")
    await fill(office, {"Reference": "Refund"} | agreed())
    await reload_with_the_answer_lost(office, "/venues/1/payments")
    await button(office, "Record").click()
    await expect(heading(office, "Your last request went through")).to_be_visible()
    await button(office, "Close").click()
    await expect(office.get_by_text("Nothing is owed either way")).to_be_visible()

    await button(office.get_by_role("row", name="Cheque 1"), "Reverse").click()
    await fill(office, {"Reason": "It bounced", "Bounced on": "2026-07-01"} | agreed())
    await browser.look(office, "books-reversal")
    await button(office.get_by_role("dialog"), "Reverse").dblclick()
    await expect(office.get_by_text("Harbour Hall owes $25.00 in all")).to_be_visible()
    await expect(button(office, "Reverse")).to_have_count(1)
    await box(office, "From").fill("2026-07-01")
    await button(office, "Show").click()
    await expect(office.get_by_role("row", name="Brought forward")).to_contain_text("−$25.00")
    await browser.look(office, "books-account")
    statement = await printed(browser, office, "Print statement", "books-account")
    assert "You owed $25.00" in statement and "Quote ACC-1" in statement
    assert re.search("Invoice 1,.*Credit note 1.*Invoice 4,.*Refund.*It bounced", statement)
    await button(office, "All accounts").click()
    await expect(box(office, "Venue")).to_be_empty()  # Until then, the menu's links keep the venue.


async def close_june(office, browser):
    await go(office, "Months")
    await expect(office.get_by_role("region", name="Income statement")).to_contain_text("Harbour Hall")
    await expect(office.get_by_role("region", name="Aged debtors")).to_contain_text("−$25.00")
    await browser.look(office, "books-month")
    await button(office, "Close June 2026").click()
    await fill(office, agreed("auditor"))
    await button(office, "Close the month").click()
    await expect(office.get_by_text("may not approve this")).to_be_visible()
    await browser.look(office, "books-month-close")
    await fill(office, agreed())
    await button(office, "Close the month").dblclick()
    await expect(heading(office, re.compile("June 2026.*Closed"))).to_be_visible()
    await expect(office.get_by_role("region", name="Closed months")).to_contain_text("and Demo administrator")
    await box(office, "Month").select_option("July 2026")
    await expect(office.get_by_text("July 2026 has not ended.")).to_be_visible()
    await expect(button(office, "Close July 2026")).to_have_count(0)
    await browser.look(office, "books-month-waits")


async def leave_days_out(office):
    await go(office, "Invoices")
    await button(office, "Issue invoices").click()
    await box(office, "From").fill("2026-07-02")
    await expect(office.get_by_text("No closed week or month is waiting")).to_be_visible()
    await button(office, "Issue").click()
    await fill(office, agreed())
    await button(office, "Issue").click()
    await expect(office.get_by_text("0 invoices issued.")).to_be_visible()
    await button(office, "Close").click()


async def print_the_first_format(office, browser):
    async def as_first_issued(route):
        invoice = await (await route.fetch()).json()
        invoice["issued"] |= {"format": 1, "sender": None, "owed_before_cents": None}
        invoice["issued"]["figures"] |= {"lines": [], "nets_cents": {}, "notes": []}
        await route.fulfill(json=invoice)

    await office.route("**/api/v1/invoices/3", as_first_issued)
    await button(office.get_by_role("row", name="Anchor Pub"), "Open").click()
    assert (await printed(browser, office, "Print", "books-first-format")).endswith(
        "Pay by 2026-07-15 Item Amount Sales $10.00 Less prizes paid $0.00 Less commission −$0.50 "
        "Other cash: players' balances and rounding $0.00 Due $9.50"
    )


@pytest.mark.timeout(600)
async def test_an_accountant_invoices_a_month_takes_its_payments_and_closes_it(new_world, browser):
    world = await new_world(served=True, at=holdem.OPENING, operator_name="Coast Gaming")
    await browser.context.add_init_script("window.print = () => {}")
    await start_office_jobs(world)
    await world.catch_up()
    await holdem.buy(await world.staff("anchor-clerk"), hands=5)
    await lose_a_game(world)
    summit = await world.account(hall="summit")
    await played(world, await world.seat(summit, "summit"))
    await world.owner.execute("DELETE FROM due_work WHERE game = 'holdem'")
    await set_the_split(world, browser)
    admin = await close_days(world, NEXT_MONTH)
    await world.until("SELECT min(due_at) > clock() FROM due_work WHERE job = 'close'")
    await world.tamper("INSERT INTO days_before_invoicing (venue_id, last_day) VALUES (3, '2026-06-01')")

    office = await browser.open(world, "/office?demo=accountant#invoices")
    await issue_invoices(office, browser)
    await pay_too_much_and_cancel(world, office, browser)
    await keep_the_accounts(office, browser)
    await close_june(office, browser)
    await leave_days_out(office)
    await print_the_first_format(office, browser)
    assert (await trial_balance(admin))["bank"] == 520 + 5

    hall = await browser.open(world, "/office?demo=harbour-supervisor#accounts")
    await expect(hall.get_by_text("Harbour Hall owes $25.00 in all")).to_be_visible()
    await expect(button(hall, re.compile("Reverse|Payment|All accounts"))).to_have_count(0)
    await browser.look(hall, "books-own-account")
