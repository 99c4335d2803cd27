import re

from playwright.async_api import expect

from tests.support.browser.screens import button, choose_cards, heading, keys, rig, sign_in, touch_until
from tests.support.games.starship import Play, no_win
from tests.support.world import PIN


async def seated(hall, browser, cents=2000, number=1):
    account = await hall.account(cents)
    terminal = await browser.open(hall, f"/terminal?demo=device_demo-harbour-{number}")
    await sign_in(terminal, account.number)
    await expect(terminal.locator(".balance")).to_be_visible()
    return account, terminal


def ball_count(terminal, count):
    return terminal.locator(f".called li:nth-child({count})")


async def stop_on_a_flashing_ball(hall, terminal, after):
    await rig(hall, terminal, no_win)
    await button(terminal, re.compile("^Start")).click()
    await button(terminal, "Fast play off").click()
    waiting = terminal.locator(".card.waiting").first
    while True:
        await expect(waiting).to_be_visible()
        shown = await terminal.locator(".called li").count()
        if shown >= after:
            return await terminal.locator(".called li").all_inner_texts()
        await button(terminal, "Lock in all").click()
        await expect(ball_count(terminal, shown + 1)).to_be_visible()


async def test_each_pattern_shows_every_place_where_it_wins_and_the_help_gives_the_odds(hall, browser):
    _, terminal = await seated(hall, browser)
    await expect(button(terminal, re.compile("Starship"))).to_be_visible()
    await browser.look(terminal, "terminal-menu")
    await button(terminal, re.compile("Starship")).click()
    for title, places in {
        "1 Line Anyway": 12,
        "Block of 9": 9,
        "Parallel": 20,
        "Block of 4": 16,
        "Bingo Plus": 9,
    }.items():
        await expect(button(terminal, re.compile(f"^{title}")).locator(".placement")).to_have_count(places)
    for example in await terminal.locator(".constellation").all():
        assert (await example.bounding_box())["width"] >= 160
    await browser.look(terminal, "starship-patterns")
    await button(terminal, "Rules and odds").click()
    await expect(terminal.get_by_role("row", name=re.compile("^Return"))).to_have_text(
        "Return67.7%61.6%61.6%"
    )
    await expect(terminal.get_by_role("dialog")).to_contain_text("Press Start to pay.")
    await browser.look(terminal, "starship-help")


async def test_a_touched_card_is_exchanged_and_the_others_stay(hall, browser):
    _, terminal = await seated(hall, browser)
    await choose_cards(terminal, "Parallel", "15¢", "5 cards")
    cards = terminal.locator(".card .squares")
    before = await cards.all_text_contents()
    await cards.nth(2).click()
    await expect(cards.nth(2)).not_to_have_text(before[2])
    after = await cards.all_text_contents()
    assert [old == new for old, new in zip(before, after, strict=True)] == [True, True, False, True, True]


async def test_twenty_cards_fit_the_screen_readably_with_the_nearest_first(hall, browser):
    _, terminal = await seated(hall, browser)
    await choose_cards(terminal, "1 Line Anyway", "50¢", "20 cards")
    await browser.look(terminal, "starship-choose-20")
    balls = await stop_on_a_flashing_ball(hall, terminal, 17)
    await expect(heading(terminal, "1 Line Anyway")).to_be_visible()
    flashing = terminal.locator(".square.flashing").first
    await terminal.emulate_media(reduced_motion="no-preference")
    await expect(flashing).to_have_css("animation-name", "none")
    await button(terminal, "Motion off").click()
    await expect(flashing).to_have_css("animation-name", "flash")
    await browser.look(terminal, "starship-play")
    await button(terminal, "Motion on").click()
    for card in await terminal.locator(".card").all():
        await expect(card).to_be_in_viewport(ratio=0.99)
    assert (
        await terminal.locator(".square").first.evaluate("e => parseFloat(getComputedStyle(e).fontSize)")
        >= 15
    )
    assert set(await terminal.locator(".square.flashing").all_inner_texts()) == {balls[-1]}
    await expect(terminal.locator(".tiers .live")).to_have_text(
        "20 balls$4" if len(balls) <= 20 else "24 balls$2"
    )
    await button(terminal, "Lock in all").click()
    await button(terminal, "Rules and odds").click()  # The next ball waits behind it.
    to_go = await terminal.locator(".caption").all_inner_texts()
    settled = [text[0] for text in to_go if "to go" in text]
    assert settled and settled == sorted(settled)


async def test_only_a_return_above_the_stake_is_celebrated_and_motion_off_stills_it(hall, browser):
    _, terminal = await seated(hall, browser)
    await choose_cards(terminal, "Block of 4", "25¢", "20 cards")
    await expect(terminal.locator("body")).to_have_attribute("data-theme", "starship")
    # The first win pays $5 and the second $2.
    await rig(hall, terminal, lambda end: sorted(win.call for win in end.wins if win.call <= 14) == [10, 14])
    await button(terminal, "Start for $5.00").click()
    await button(terminal, "Fast play off").click()
    await button(terminal, "Auto-daub off").click()
    celebration, you_win = terminal.locator(".celebration"), terminal.get_by_role("dialog", name="You Win")

    await button(terminal, "Touch Here").click()
    await expect(you_win).to_contain_text("staked $5.00 and have won $5.00")
    await expect(celebration).to_have_count(0)
    await browser.look(terminal, "starship-stake-back")
    await button(terminal, "Touch to Continue").click()

    await expect(celebration).to_be_visible()
    await expect(terminal.get_by_role("dialog", name="BINGO!").locator(".card.won")).to_be_visible()
    # The terminal's own switch must stop everything, whatever the browser prefers.
    await terminal.emulate_media(reduced_motion="no-preference")
    assert await terminal.evaluate("document.getAnimations().length") == 0
    await browser.look(terminal, "starship-bingo-20")
    await button(terminal, "Touch Here").click()
    await expect(you_win).to_contain_text("staked $5.00 and have won $7.00")
    await expect(celebration).to_be_visible()


async def test_the_game_resumes_on_the_same_ball_after_quit_reload_and_a_killed_server(hall, browser):
    _, terminal = await seated(hall, browser)
    await choose_cards(terminal, "Block of 4", "15¢", "10 cards")
    balls = await stop_on_a_flashing_ball(hall, terminal, 3)
    called = terminal.locator(".called li")

    await button(terminal, "Quit").click()
    await button(terminal, re.compile(f"waiting at ball {len(balls)}")).click()
    await expect(called).to_have_text(balls)
    await terminal.reload()
    await expect(called).to_have_text(balls)

    hall.server.kill()
    await button(terminal, "Lock in all").click()
    notice = terminal.get_by_text("The server is not answering")
    await expect(notice).to_be_visible()
    await browser.look(terminal, "terminal-offline")
    hall.server.start()
    await expect(notice).to_be_hidden()
    await touch_until(terminal, heading(terminal, "GAME OVER"))
    assert (await called.all_inner_texts())[: len(balls)] == balls
    await expect(terminal.locator(".balance strong")).to_have_text("$18.50")


async def test_a_game_in_runs_looks_as_the_server_sees_it_and_resumes_elsewhere_after_signing_out(
    hall, browser
):
    account, terminal = await seated(hall, browser)
    await choose_cards(terminal, "1 Line Anyway", "50¢", "20 cards")
    asked = []
    terminal.on("request", lambda request: asked.append(request.url.rpartition("/")[2]))
    balls = await stop_on_a_flashing_ball(hall, terminal, 17)
    captions = await terminal.locator(".caption").all_inner_texts()
    assert (asked.count("runs"), asked.count("calls"), asked.count("marks")) == (2, 0, 0)
    async with terminal.expect_response(lambda response: response.request.method == "DELETE"):
        await button(terminal, "Sign out").click()

    other = await browser.open(hall, "/terminal?demo=device_demo-harbour-2")
    await sign_in(other, account.number)
    await button(other, re.compile(f"waiting at ball {len(balls)}")).click()
    await expect(other.locator(".called li")).to_have_text(balls)
    await expect(other.locator(".caption")).to_have_text(captions)


async def test_a_start_whose_answer_is_lost_charges_once_across_a_reload(hall, browser):
    account, terminal = await seated(hall, browser)
    await choose_cards(terminal, "Block of 9", "50¢", "20 cards")
    sent = []

    async def lose_the_first_answer(route):
        sent.append(route.request.headers["idempotency-key"])
        if len(sent) > 1:
            return await route.continue_()
        await route.fetch()
        return await terminal.evaluate("location.reload()")

    await terminal.route("**/start", lose_the_first_answer)
    await button(terminal, "Start for $10.00").click()
    await expect(button(terminal, "Lock in all")).to_be_visible()
    assert len(sent) == 2 and len(set(sent)) == 1
    assert await account.statement() == [("deposit", 2000), ("stake", -1000)]


async def test_switching_the_game_off_holds_it_and_switching_it_on_resumes_it(hall, browser):
    _, terminal = await seated(hall, browser)
    await choose_cards(terminal, "Bingo Plus", "15¢", "10 cards")
    balls = await stop_on_a_flashing_ball(hall, terminal, 2)
    office = await browser.open(hall, "/office?demo=admin#games")
    starship = office.locator("section", has_text="Starship")
    await button(starship, "Switch off everywhere").click()
    await button(office, "Switch off").click()
    await expect(terminal.get_by_text(f"Your game is kept at ball {len(balls)}")).to_be_visible()
    await browser.look(terminal, "starship-closed")
    await button(starship, "Switch on").click()
    await expect(terminal.locator(".called li")).to_have_text(balls)


async def test_a_stake_above_the_balance_is_refused_and_a_top_up_shows_at_once(hall, browser):
    account, terminal = await seated(hall, browser, cents=100)
    await choose_cards(terminal, "Parallel", "50¢", "5 cards")
    await button(terminal, "Start for $2.50").click()
    await expect(terminal.get_by_text("This costs $2.50, and the balance is $1.00.")).to_be_visible()
    await browser.look(terminal, "starship-refused")
    await account.cashier.post("/accounts/top-ups", **account.login, amount_cents=500)
    await expect(terminal.locator(".balance strong")).to_have_text("$6.00")


async def test_signing_in_elsewhere_clears_the_first_terminal(hall, browser):
    account, first = await seated(hall, browser)
    second = await browser.open(hall, "/terminal?demo=device_demo-harbour-2")
    await expect(heading(second, "Welcome")).to_be_visible()
    await keys(second, account.slip["control_number"], PIN)
    await expect(second.locator(".balance strong")).to_have_text("$20.00")
    await expect(first.get_by_text("the account is in use elsewhere")).to_be_visible()
    await expect(first.locator(".balance")).to_have_count(0)


async def test_an_idle_terminal_warns_and_then_signs_out(new_world, browser):
    hall = await new_world(served=True, idle_seconds=6)
    _, terminal = await seated(hall, browser)
    await button(terminal, "I am still here").click()
    await expect(heading(terminal, "Are you still there?")).to_be_visible()
    await expect(terminal.get_by_text("signed out because the screen was idle")).to_be_visible()
    await expect(terminal.locator("dialog")).to_have_count(0)


async def test_nothing_that_was_asked_during_an_outage_happens_after_the_player_has_left(hall, browser):
    account, terminal = await seated(hall, browser)
    await choose_cards(terminal, "Parallel", "50¢", "5 cards")
    await terminal.route("**/api/v1/**", lambda route: route.abort())
    await button(terminal, "Start for $2.50").click()
    await expect(terminal.get_by_text("Reconnecting")).to_be_visible()
    await button(terminal, "Sign out").click()
    await sign_in(terminal, account.number)
    await expect(terminal.get_by_text("Try again in a moment.")).to_be_visible()
    async with terminal.expect_response(lambda response: response.request.method == "DELETE"):
        await terminal.unroute("**/api/v1/**")
    await expect(terminal.get_by_text("Reconnecting")).to_be_hidden()
    await expect(heading(terminal, "Welcome")).to_be_visible()
    assert await account.balance() == 2000


async def test_a_reload_at_the_end_of_the_longest_game_still_shows_how_it_ended(hall, browser):
    account = await hall.account()
    play = await (await Play.choose(hall, await hall.seat(account, number=2), "parallel", 15, 20)).start()
    await play.until(lambda play: len(play.game["balls"]) == 42)
    terminal = await browser.open(hall, "/terminal?demo=device_demo-harbour-1")
    await sign_in(terminal, account.number)
    await button(terminal, re.compile("Starship")).click()
    await touch_until(terminal, heading(terminal, "GAME OVER"))
    await terminal.reload()
    await expect(heading(terminal, "GAME OVER")).to_be_visible()
    await expect(ball_count(terminal, 43)).to_be_in_viewport(ratio=1)
    await button(terminal, "TOUCH TO CONTINUE").click()
    await terminal.set_viewport_size({"width": 390, "height": 800})
    await expect(terminal.locator(".square").first).to_have_css("font-size", re.compile(r"^(1[2-9]|2)"))
    await browser.look(terminal, "starship-narrow")
