import re

from playwright.async_api import expect

from tests.support.screens import box, button, fill, heading, keys, sign_in
from tests.support.world import PIN

PASSWORD = "a long password"
HALL = "<b>x</b> & =1+1 Hall"


def login(username):
    return {
        "Name": f"Test {username}",
        "Username": username,
        "Password": PASSWORD,
        "Password again": PASSWORD,
    }


async def test_a_first_start_leads_to_a_hall_that_can_play(new_world, browser):
    world = await new_world(demo=False, served=True)
    stranger = await browser.open(world, "/")
    await expect(box(stranger, "Setup code")).to_have_value("")

    page = await browser.open(world, re.search(r"/setup#code=\w+", world.server.log)[0])
    await expect(page.get_by_text("play money")).to_have_count(0)
    await fill(page, login("admin"))
    await browser.look(page, "setup-administrator")
    await button(page, "Create login").click()
    await expect(heading(page, "Add a hall")).to_be_visible()
    await fill(page, {"Name": HALL})
    await browser.look(page, "setup-hall")
    await button(page, "Add hall").click()
    for role in ("cashier", "supervisor"):
        await expect(heading(page, f"Add a {role} at {HALL}")).to_be_visible()
        await page.reload()
        await fill(page, login(role))
        await button(page, f"Add {role}").click()
    await button(page, "Add terminal").click()
    code = await page.locator(".code").inner_text()
    await browser.look(page, "setup-terminal")

    terminal = await browser.open(world, "/terminal")
    await expect(heading(terminal, "Pair this terminal")).to_be_visible()
    await browser.look(terminal, "terminal-pair")
    await keys(terminal, code)
    await expect(heading(terminal, HALL)).to_be_visible()
    await button(page, "It is paired").click()
    await expect(heading(page, "The hall is ready")).to_be_visible()

    counter = await browser.open(world, "/cashier")
    await expect(heading(counter, "Sign in")).to_be_visible()
    await keys(counter, "admin", PASSWORD)
    await expect(counter.get_by_text("This screen is not for Test admin")).to_be_visible()
    await browser.look(counter, "staff-sign-in")
    await fill(counter, {"Username": "Cashier", "Password": PASSWORD})
    await button(counter, "Sign in").click()
    await expect(counter.get_by_text(f"Test cashier · {HALL}")).to_be_visible()

    cashier = await world.staff("cashier", PASSWORD)
    slip = await cashier.post("/accounts", amount_cents=500, pin=PIN, age_confirmed=True)
    await terminal.reload()
    await sign_in(terminal, slip["account_number"])
    await button(terminal, re.compile("Starship")).click()
    await expect(heading(terminal, "Choose a pattern")).to_be_visible()
    await browser.look(await browser.open(world, "/"), "home-real")


async def test_an_administrator_sets_hours_adds_staff_and_revokes_a_terminal(hall, browser):
    terminal = await browser.open(hall, "/terminal?demo=device_demo-summit-3")
    await expect(heading(terminal, "Welcome")).to_be_visible()
    office = await browser.open(hall, "/office?demo=admin")
    summit = office.locator("section", has_text="Starship").get_by_role("row", name="Summit Hall")
    await button(summit, "Set hours").click()
    await box(office, "Open at all hours").uncheck()
    await button(office, "Remove").last.click()
    await browser.look(office, "office-hours")
    await button(office, "Save").click()
    await expect(summit).to_contain_text("Mon, Tue, Wed, Thu, Fri, Sat 10:00–00:00")
    await browser.look(office, "office-games")

    await button(office.locator("section", has_text="Starship"), "Switch off everywhere").dblclick(delay=150)
    await expect(heading(office, re.compile("Starship.*Off"))).to_be_visible()

    await button(office, "Staff").click()
    await button(office, "New member of staff").click()
    await fill(office, login("relief"))
    await button(office, "Add").click()
    await expect(office.get_by_role("row", name="Test relief")).to_contain_text("CashierHarbour HallActive")
    await browser.look(office, "office-staff")

    await button(office, "Devices").click()
    await button(office.get_by_role("row", name="Terminal 3 Terminal Summit Hall"), "Revoke").click()
    await button(office.get_by_role("dialog"), "Revoke").click()
    await expect(heading(terminal, "Pair this terminal")).to_be_visible()
    await browser.look(office, "office-devices")
    assert await hall.owner.fetchval("SELECT enabled FROM game_switches") is False


async def test_an_auditor_sees_the_office_with_nothing_to_press(hall, browser):
    office = await browser.open(hall, "/office?demo=auditor#staff")
    await expect(office.get_by_role("row", name="harbour-cashier")).to_be_visible()
    await expect(office.locator("main section button")).to_have_count(0)
