"""A player's copy of their data, and its erasure."""

import re

import asyncpg
import pytest

from fairhall._internal.office.audit import chain
from fairhall._internal.office.audit.audit import audit
from fairhall._internal.office.privacy import erasure
from tests.support.games.holdem import OPENING, PASSWORD, at, web_player
from tests.support.office import approved_claim, report
from tests.support.people import BORN, enrol, fund, identity, sell_some, winners_among
from tests.support.world import override, refusal


@pytest.fixture
async def world(new_world):
    world = await new_world(erase_after_days=400, large_payment_cents=1, cash_report_cents=1)
    await world.run_to(OPENING)
    return world


async def leave_traces(world):
    """Test Person's name goes into every shared column."""
    player, clerk = await web_player(world, name="Test Person"), await world.staff("anchor-clerk")
    assert await fund(clerk, await web_player(world, 0, name="Test Middle Person")) == "name-in-doubt"
    tickets = await sell_some(world, 1)
    await clerk.post(
        "/holdem/unprinted",
        control_numbers=[one["control_number"] for one in tickets],
        customer="Test Person",
    )
    [ticket, *_] = await winners_among(world, tickets)
    claim = await approved_claim(world, ticket["control_number"], identity())
    await (await world.staff("prize-payout-officer")).post(f"/claims/{claim}/payment")
    clerk, shown = await world.staff("anchor-clerk"), {"identity": identity()}
    await clerk.post(
        "/accounts/pin-resets",
        account=player.number,
        new_pin=PASSWORD,
        **override("anchor-supervisor") | shown,
    )
    await enrol(clerk, days=1)
    return player


async def names_kept(world):
    boxes = await world.owner.fetch(
        """SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'public'
           AND column_name ~ '^(identity|holder|person|question|unprinted)_box$'"""
    )
    return {
        table
        for table, box in boxes
        if await world.owner.fetchval(f"SELECT count(*) FROM {table} WHERE {box} <> ''")
    }


async def test_a_player_gets_their_accounts_data_and_with_id_all_that_is_under_their_name(world):
    player = await leave_traces(world)
    session = await world.caller().post("/web-session", username=player.username, password=PASSWORD)
    own = await world.caller(session["token"]).get("/player-session/data")
    [account] = own["accounts"]
    assert (account["holder"], len(account["statement"])) == ({"name": "Test Person", "born_on": BORN}, 1)
    assert {"reset-pin", "account-opened", "data-copied"} <= {event["kind"] for event in account["history"]}
    assert ([one["occasion"] for one in own["ids_shown"]], own["register_entries"]) == (
        ["An act by two staff", "Kept with an account", "Kept with an account"],
        [],
    )

    admin = await world.staff("admin")
    whole = await admin.post("/data-copies", **identity("PERSON, Test"))
    assert [one["account_number"] for one in whole["accounts"]] == [player.number]
    assert {one["occasion"] for one in whole["ids_shown"]} == {
        "An act by two staff",
        "A prize claim",
        "Cash at a counter",
        "Kept with an account",
    }
    assert len(whole["register_entries"]) == 1
    assert whole["has_near_names"]
    assert await admin.refused("/data-copies", **identity(number="ZZ9", born_on="1970-01-01")) == (
        404,
        "nothing-held",
    )


async def test_a_copy_has_hall_accounts_and_a_mistyped_name_is_answered_and_the_trail_keeps_no_id(world):
    account, admin = await world.account(), await world.staff("admin")
    await account.cashier.post("/accounts/closures", **account.login, identity=identity(number="XQ7"))
    for person in (identity(number="ZZ9"), identity("Test Married", "XQ7")):
        [copied] = (await admin.post("/data-copies", **person))["accounts"]
        assert (copied["account_number"], copied["kind"], len(copied["statement"])) == (
            account.number,
            "hall",
            2,
        )
    mistyped = await admin.send("POST", "/data-copies", identity("Test Persn", "ZZ9"))
    assert refusal(mistyped) == (404, "nothing-held") and "close to it" in mistyped.text
    assert not re.search("Passport|XQ7|ZZ9", await world.dump())


async def test_a_hall_accounts_id_is_kept_while_it_holds_money_or_is_excluded_and_no_longer(world):
    emptied, funded, excluded = accounts = [await world.account() for _ in range(3)]
    for number, account in enumerate(accounts, 1):
        shown = identity(f"Test Person {number}", f"AB{number}")
        cents = 100 if account is funded else None
        await account.cashier.post("/accounts/cash-outs", **account.login, amount_cents=cents, identity=shown)
    await enrol(emptied.cashier, "Test Person 3", days=None)
    await world.set_clock(at("20:00:00", "2028-07-10"))
    await erasure.erase_now(world.store)
    kept = """SELECT array_agg(number ORDER BY a.id) FROM shown_ids JOIN accounts a ON a.id = account_id
              WHERE digest IS NOT NULL"""
    assert await world.owner.fetchval(kept) == [funded.number, excluded.number]


async def test_details_are_erased_once_their_time_is_up_and_the_books_and_the_chain_still_verify(world):
    player, staying = await leave_traces(world), await web_player(world, name="Other Person")
    await (await world.staff("anchor-clerk")).post("/accounts/closures", **player.login)
    kept, tables = await chain.checkpoint(world.store), await names_kept(world)
    assert tables == {"web_players", *(column.table for column in erasure.columns())} - {"big_jackpots"}
    await world.set_clock(at("19:00:00", "2027-07-06"))
    assert not await erasure.erase_now(world.store)

    await world.set_clock(at("20:00:00", "2028-07-10"))
    assert (await erasure.erase_now(world.store)).keys() == tables
    assert await names_kept(world) == {"web_players", "shown_ids"}
    assert await world.owner.fetchval(
        "SELECT array_agg(username) FROM web_players WHERE holder_box <> ''"
    ) == [staying.username]
    assert f",{player.username}," not in await world.dump()
    assert (await audit(world.store, [kept])).findings == []

    auditor, clerk = await world.staff("auditor"), await world.staff("anchor-clerk")
    assert "Erased" in {row["to"] for row in await report(auditor, "large-payments")}
    assert {row["person"] for row in await report(auditor, "large-cash")} == {"Erased"}
    assert [one["claimant"] for one in await auditor.items("/claims?waiting=false")] == ["Erased"]
    assert {one["customer"] for one in await clerk.items("/holdem/unprinted")} <= {""}
    assert await clerk.refused("/accounts/cash-outs", **player.login, amount_cents=None) == (403, "wrong-pin")


async def test_the_database_lets_an_overrides_id_be_emptied_only_when_it_is_old_and_never_changed(world):
    account = await world.account()
    await account.cashier.post("/accounts/slip-replacements", **account.login, **override())
    for day, change in (
        ("06-30", "identity_box = ''"),
        ("07-30", "identity_box = 'x'"),
        ("07-30", "reason = 'x'"),
    ):
        await world.set_clock(at("20:00:00", f"2026-{day}"))
        with pytest.raises(asyncpg.IntegrityConstraintViolationError):
            await world.owner.execute(f"UPDATE overrides SET {change}")
