"""The Office as a whole: its menu, its addresses, what it offers each role, and a phone."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from tests.support.browser.screens import RAW_VALUE, box, button, fill, go, heading
from tests.support.games import holdem, starship

BOOKS = "Reports Invoices Accounts Months Splits"
DAILY = "Overview Day Safe Find Changes"
HALL = "Hours Sessions Programmes Paper Players Staff"
MENUS = {
    "admin": f"{DAILY} Claims {BOOKS} Games {HALL} Venues Devices Audit",
    "auditor": f"{DAILY} Claims {BOOKS} Games {HALL} Venues Devices Audit",
    "accountant": f"Overview Day Safe Changes {BOOKS} Venues",
    "harbour-supervisor": f"{DAILY} Reports Invoices Accounts Splits {HALL} Devices",
    "anchor-supervisor": f"{DAILY} Reports Invoices Accounts Hours Players Staff Devices",
    "prize-supervisor": f"{DAILY} Claims Reports Players Staff",
}
READING = r"Show|Run|Find|Print|Download|Previous|Next|All accounts|Open|Handout|Report"
WRITING = {
    "auditor": {"Check a person", "Reset", "Suspend", "Clear"},
    "accountant": {"Sender's details", "Issue invoices", "Payment to the venue", "Payment from the venue"},
}


@pytest.mark.parametrize("who", MENUS)
async def test_each_role_has_its_own_views_and_each_fits_a_phone(hall, browser, who):
    await hall.account()
    office, refused, offered = await browser.context.new_page(), [], set()
    office.on("response", lambda answer: answer.status == 403 and refused.append(answer.url))
    await office.set_viewport_size({"width": 390, "height": 844})
    await office.goto(f"{hall.server.url}/office?demo={who}#overview?venue={await hall.venue_id()}")
    menu = button(office, re.compile("Menu$"))
    await menu.click()
    views = await office.get_by_role("navigation").get_by_role("link").all_inner_texts()
    assert views == MENUS[who].split()
    await browser.look(office, f"phone-{who}-menu")
    await menu.click()
    for view in views:
        await go(office, view)
        await expect(office).to_have_title(re.compile(f"^{view} · "))
        await expect(office.locator("main .panel").first).to_be_visible()
        offered |= set(await office.locator("main button").all_inner_texts())
        edges = await office.locator("main button").evaluate_all(
            "all => all.map((one) => one.getBoundingClientRect().right)"
        )
        assert max(edges, default=0) <= 390, view
        if who == "admin":
            await browser.look(office, f"phone-{view.lower()}")
    assert refused == []
    if who in WRITING:
        assert {label for label in offered if not re.match(READING, label)} == WRITING[who]


async def test_back_and_a_reload_keep_the_view_and_its_choices(hall, browser):
    office = await browser.open(hall, "/office?demo=admin#reports")
    await fill(office, {"From": "2026-01-02", "To": "", "Venue": "harb"})
    await box(office, "Report").select_option("tills")
    chosen = office.get_by_text("Harbour Hall · 2026-01-02 to now")
    await expect(chosen).to_be_visible()
    address = office.url
    assert address.endswith(f"#reports?name=tills&from=2026-01-02&venue={await hall.venue_id()}")
    await fill(office, {"To": "2025-01-01"})
    await button(office, "Run").click()
    await expect(office.get_by_role("alert")).not_to_be_empty()
    assert office.url == address

    await go(office, "Day")
    await expect(heading(office, re.compile("^Harbour Hall: "))).to_be_visible()
    await browser.look(office, "office-menu")
    await go(office, "Staff")
    await fill(office, {"Search staff": "summit cashier"})
    await expect(office.get_by_role("region", name="Staff").get_by_role("row")).to_have_count(2)
    await office.reload()
    await expect(box(office, "Search staff")).to_have_value("summit cashier")
    await office.go_back()
    await office.go_back()
    await expect(chosen).to_be_visible()
    await office.reload()
    await expect(box(office, "Report")).to_have_value("tills")

    await go(office, "Players")
    async with office.expect_response("**/exclusions/searches?*"):
        await office.get_by_label("Find by name").fill("Smyth")
    assert "Smyth" not in office.url

    for mistyped, said in (("#day?venue=999", "no venue"), ("#nowhere", "no view at that address")):
        await office.goto(address.partition("#")[0] + mistyped)
        await expect(office.get_by_text(said)).to_be_visible()
    await go(office, "Day")
    await expect(office.get_by_text("Choose a venue to see its day")).to_be_visible()


async def test_the_redraw_after_an_act_does_not_undo_a_choice_that_is_on_its_way(hall, browser):
    office = await browser.open(hall, f"/office?demo=accountant#accounts?venue={await hall.venue_id()}")
    await expect(heading(office, re.compile("^Account of Harbour Hall"))).to_be_visible()
    held = asyncio.Queue()
    await office.route("**/api/v1/reports/debtors*", lambda request: held.put_nowait(request), times=1)
    await button(office, "All accounts").click()
    request = await held.get()
    await button(office, "Payment from the venue").click()
    await button(office, "Cancel").click()
    await request.continue_()
    await expect(box(office, "Venue")).to_be_empty()
    assert office.url.endswith("#accounts")


async def test_find_keeps_no_secret_in_its_address_and_no_report_shows_a_raw_value(new_world, browser):
    world = await new_world(at=holdem.OPENING, served=True)
    await holdem.deal(world, "20:00:01")
    clerk, account = await world.staff("anchor-clerk"), await world.account()
    tickets = [one for _ in range(4) for one in await holdem.buy(clerk, hands=5)]
    await starship.played(world, await world.seat(account), starship.some_win)
    await (await world.staff("admin")).put("/games/big/switch", enabled=False)
    await holdem.deal(world, "20:01:00", "20:01:20")

    office = await browser.open(world, "/office?demo=auditor#find")
    await fill(office, {"Find": tickets[0]["control_number"]})
    await button(office, "Find").click()
    await expect(heading(office, "Hold'em ticket 1-1")).to_be_visible()
    assert tickets[0]["control_number"] not in office.url
    await office.reload()
    await office.get_by_role("link", name="Hold'em draw 1").click()
    await expect(office.get_by_role("region", name="Winners")).to_contain_text("Prize")
    await office.set_viewport_size({"width": 1280, "height": 1300})
    await browser.look(office, "find-draw")
    await office.go_back()
    await expect(heading(office, "Hold'em ticket 1-1")).to_be_visible()
    await fill(office, {"Find": "1 June 2026"})
    await button(office, "Find").click()
    await expect(heading(office, "Monday, 2026-06-01")).to_be_visible()
    await browser.look(office, "find-day")
    await office.get_by_role("link", name="Starship round").click()
    await office.get_by_role("link", name=f"Account {account.number}").first.click()
    await expect(office.get_by_role("region", name="Money")).to_contain_text("Debit Harbour cashier’s till")
    await expect(button(office, re.compile("Adjust|Correct"))).to_have_count(0)
    await browser.look(office, "find-account")

    await go(office, "Reports")
    await expect(heading(office, "Trial balance")).to_be_visible()
    for name in await box(office, "Report").evaluate("list => [...list.options].map((one) => one.value)"):
        await box(office, "Report").select_option(name)
        await expect(office).to_have_url(re.compile(f"name={name}&"))
        assert RAW_VALUE.findall(await office.locator("main").inner_text()) == [], name
    await browser.look(office, "report-events")
