"""Print codes, in the Office."""

import re

from playwright.async_api import expect

from tests.support.browser.screens import box, button, fill, go

PEOPLE = ("first-new", "second-new")
SEATS = ("Seat 8", "Seat 9")
PAIRING_CODE = r"\d{4}(?:-\d{4}){4}"


async def open_print_codes(hall, browser, username):
    office = await browser.open(hall, f"/office?slot={username}")
    await fill(office, {"Username": username, "Password": "play-money-only"})
    await button(office, "Sign in").click()
    await go(office, "Devices")
    await button(office, "Print codes").click()
    return office


async def add_seats(admin, *names):
    sheet = "venue,kind,name\n" + "".join(f"Harbour Hall,terminal,{name}\n" for name in names)
    assert (await admin.upload("/devices/imports", sheet)).is_success


async def print_pages(browser, office, name):
    """The text of each page. The PDF shows that each is a piece of paper to itself."""
    await expect(office.get_by_text("The pages are ready")).to_be_visible()
    await browser.look(office, f"{name}-ready")
    await office.evaluate("window.print = () => {}; null")
    await button(office, "Print").click()
    await office.emulate_media(media="print")
    pdf = await office.pdf(path=browser.shots and browser.shots / f"{name}.pdf", prefer_css_page_size=True)
    pages = await office.locator("#printer .sheet").all_text_contents()
    assert len(re.findall(rb"/Type /Page\b", pdf)) == len(pages)
    await office.emulate_media(media="screen")
    await button(office, "Done").click()
    return pages


async def pairs(hall, code):
    return (await hall.caller().send("POST", "/device-session", {"code": code})).is_success


async def test_each_sign_in_code_is_on_a_page_with_no_other_code(hall, browser):
    admin = await hall.staff("admin")
    sheet = "username,name,role,venue\n" + "".join(
        f"{one},Test {one},cashier,Harbour Hall\n" for one in PEOPLE
    )
    assert (await admin.upload("/staff/imports", sheet)).is_success
    await add_seats(admin, *SEATS)
    codes = [one["code"] for one in await admin.items("/sign-in-codes")]

    office = await open_print_codes(hall, browser, "admin")
    await browser.look(office, "print-codes")
    await button(office, "Make the pages").click()
    pages = await print_pages(browser, office, "code-pages")
    assert [[code for code in codes if code in page] for page in pages] == [codes[:1], codes[1:], []]
    assert [len(re.findall(PAIRING_CODE, page)) for page in pages] == [0, 0, len(SEATS)]
    for username, page in zip(PEOPLE, pages[:2], strict=True):
        assert f"Username {username}" in page and "tell two managers" in page


async def test_a_second_administrator_cancels_printed_pairing_codes_only_by_asking_to(hall, browser):
    admin = await hall.staff("admin")
    await add_seats(admin, *SEATS)
    first = await open_print_codes(hall, browser, "admin")
    await button(first, "Make the pages").click()
    kept, lost = re.findall(PAIRING_CODE, "".join(await print_pages(browser, first, "pairing-codes")))

    second = await open_print_codes(hall, browser, "second-admin")
    await button(second, "Make the pages").click()
    await expect(second.get_by_text("nothing to print. 2 devices keep the pairing codes")).to_be_visible()
    await browser.look(second, "print-codes-nothing")
    await add_seats(admin, "Seat 10")
    await button(second, "Make the pages").click()
    await expect(second.get_by_text("1 pairing code, for 1 venue.")).to_be_visible()
    await expect(second.get_by_text("2 devices keep the pairing codes")).to_be_visible()
    await print_pages(browser, second, "pairing-codes-left-out")
    assert await pairs(hall, kept)

    await button(second, "Print codes").click()
    await box(second, re.compile("^Cancel the pairing codes")).check()
    await button(second, "Make the pages").click()
    new = re.findall(PAIRING_CODE, "".join(await print_pages(browser, second, "pairing-codes-replaced")))
    assert [await pairs(hall, code) for code in (lost, *new)] == [False, True, True]
