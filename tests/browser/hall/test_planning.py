"""Several sessions on one weekday, in the Office."""

from playwright.async_api import expect

from tests.support.browser.screens import box, button, go


async def test_a_supervisor_adds_moves_and_clears_one_of_a_days_sessions(hall, browser):
    office = await browser.open(hall, "/office?demo=harbour-supervisor")
    await go(office, "Sessions")
    monday = office.get_by_role("row", name="Monday")

    async def save(row, action, starts_at):
        await button(row, action).click()
        await box(office, "Starts at").fill(starts_at)
        await button(office, "Save").click()

    await save(monday, "Plan", "")
    await button(monday, "Add a session").click()
    await expect(office.get_by_text("First give one to the session that it has.")).to_be_visible()
    await button(office, "Close").click()
    await save(monday, "Change", "13:00")
    await expect(monday).to_contain_text(["13:00"])

    await save(monday, "Add a session", "13:00")
    await expect(office.get_by_text("Monday already has a session at 13:00.")).to_be_visible()
    await browser.look(office, "office-second-session")
    await box(office, "Starts at").fill("19:00")
    await button(office, "Save").click()
    await expect(monday).to_contain_text(["13:00", "19:00"])
    await browser.look(office, "office-two-sessions")

    await save(monday.first, "Change", "20:00")
    await expect(monday).to_contain_text(["19:00", "20:00"])
    await expect(monday).to_have_count(2)
    await button(monday.first, "Clear").click()
    await button(office, "Clear it").click()
    await expect(monday).to_have_count(1)
    await expect(monday).to_contain_text("20:00")

    await button(office.get_by_role("row", name="Sunday"), "Plan").click()
    await box(office, "Monday").check()
    await button(office, "Save").click()
    await expect(office.get_by_text("This would replace what Monday has planned.")).to_be_visible()
