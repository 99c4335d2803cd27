"""The routine audit, with history before its starting point. Each game's own tamperings are tried in its tests."""

import json
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from fairhall._internal.office.audit import audit as audits
from fairhall._internal.office.audit import chain, routine_audit
from fairhall._internal.store.database import connect
from tests.office.audit.test_chain import FORGERY, REBUILD
from tests.support.games import holdem
from tests.support.games.big import Hall
from tests.support.games.starship import Play, played, some_win
from tests.support.recovery import hold, release
from tests.support.servers.server import run


async def routine(world):
    return await audits.run(world.store, "test", routine=True)


async def draw_a_line(world):
    """All that has happened becomes old."""
    await chain.checkpoint(world.store)
    assert (await routine(world)).findings == []


async def found_by_routine(world, change):
    """The change is rolled back afterwards, so that one history serves for many."""
    async with undone(world, change) as tx:
        result = (await audits._audit(tx, world.store, (), routine=True)).result
    assert result.routine, result.notes
    return "\n".join(result.findings)


@asynccontextmanager
async def undone(world, change):
    async with connect(world.database.owner_url, 1) as pool, pool.acquire() as tx:
        await tx.execute(f"BEGIN; SET LOCAL session_replication_role = replica; {change}")
        yield tx
        await tx.execute("ROLLBACK")


async def test_the_command_is_full_until_it_has_a_starting_point_and_then_says_what_it_leaves_out(world):
    await world.account()
    await chain.checkpoint(world.store)
    first = run("audit", "--routine", *world.database.flags)
    assert "This was a full audit, because no audit has left a starting point." in first.stdout
    await world.account()
    second = run("audit", "--routine", *world.database.flags)
    assert second.returncode == 0 and "Transactions checked: 1." in second.stdout
    assert routine_audit.NOT_CHECKED in second.stdout and "The books balance" not in second.stdout
    full = json.loads(run("audit", "--json", *world.database.flags).stdout)
    assert (full["routine"], full["transactions"], full["notes"]) == (False, 2, [])


async def test_play_that_spans_the_starting_point_passes_and_old_rows_that_it_rests_on_are_checked(new_world):
    world = await new_world()
    await world.run_to(holdem.OPENING)
    clerk, account = await world.staff("anchor-clerk"), await world.account()
    await world.account(700)
    [winner, *_] = await holdem.buy(clerk, draws=4)  # A draw's only ticket always wins.
    player = await world.seat(account)
    await played(world, player, some_win)
    play = await (await Play.choose(world, player)).start(some_win)
    for number in (1, 2, 3):
        await holdem.make_draw(world, number)
    await draw_a_line(world)
    quiet = await routine(world)
    assert (quiet.routine, quiet.transactions) == (True, 0)

    play.player = await world.seat(account)
    await play.step()
    await (await world.staff("anchor-clerk")).post("/holdem/payments", **holdem.paper(winner))
    await (await world.staff("harbour-cashier")).post(
        "/accounts/cash-outs", **account.login, amount_cents=100
    )
    assert await world.findings_of_both() == []
    last_old_line = (
        "account = 'player:1' AND line = (SELECT lines - 1 FROM ledger_balances WHERE account = 'player:1')"
    )
    for change, named in {
        # A ticket that was paid today, in a draw that was audited before.
        "UPDATE holdem_tickets SET shares = 5 WHERE round_id = 1": "rounds id=1: The wagers are not",
        # The draw that the next will take its pools from, and one that was on sale then.
        "UPDATE rounds SET header = replace(header, '\"jackpot\":1', '\"jackpot\":9') WHERE id = 3": "The signature",
        "UPDATE holdem_tickets SET shares = 5 WHERE round_id = 4": "holdem_draws round_id=4: it sold",
        f"UPDATE starship_games SET balls = '{{1, 2, 3}}' WHERE round_id = {play.game['id']}": "its balls are not",
        # An account that has not been used since, and a balance that is raised along with its whole statement.
        "UPDATE ledger_balances SET balance_cents = 701 WHERE account = 'player:2'": "ledger_balances: it does not",
        f"UPDATE ledger_entries SET balance_cents = 9 WHERE {last_old_line}": "account=player:1: it is line",
        """UPDATE ledger_entries SET balance_cents = balance_cents + 5 WHERE account = 'player:1';
           UPDATE ledger_balances SET balance_cents = balance_cents + 5 WHERE account = 'player:1'
        """: "ledger_balances: it does not hold",
        "UPDATE ledger_totals SET balance_cents = 1 WHERE account = 'reserve'": "ledger_totals: it does not hold",
        "UPDATE accounts SET closed_at = clock() WHERE id = 2": "accounts id=2: it is closed, and holds 700",
        "UPDATE tills SET closed_at = clock(), counted_by = 1": "it has been counted, and still holds",
        "UPDATE rule_versions SET rules = replace(rules::text, '200', '300')::jsonb WHERE game = 'starship'": (
            "rule_versions game=starship version=1: these terms have changed"
        ),
        "DROP INDEX paid_once; UPDATE ledger_transactions SET once = 'holdem:2:split' WHERE kind = 'cash-out'": (
            "it pays holdem:2:split again"
        ),
    }.items():
        assert named in await found_by_routine(world, change), change
    await draw_a_line(world)


async def test_a_hall_carries_its_pools_across_the_starting_point(new_world):
    world = await new_world(bingo=True, at=holdem.OPENING)
    hall = await Hall.open(world)
    await hall.start()
    await hall.until_call(46)
    await draw_a_line(world)
    await hall.start()
    await hall.until_call(46)
    assert await world.findings_of_both() == []
    assert "it holds 1 cents" in await found_by_routine(world, "UPDATE big_jackpot_pool SET cents = 1")


@pytest.mark.parametrize(("remembered", "stays_routine"), [(100, True), (0, False)])
async def test_a_row_that_commits_after_later_ones_were_audited_is_checked(
    world, monkeypatch, remembered, stays_routine
):
    monkeypatch.setattr(routine_audit, "_LATE_IDS", remembered)
    await world.account()
    late = await world.owner.fetchval("SELECT nextval('ledger_transactions_id_seq')")
    await world.account()
    await draw_a_line(world)
    await draw_a_line(world)
    await world.owner.execute("SELECT setval('ledger_transactions_id_seq', $1)", late - 1)
    await world.account()
    await world.owner.execute("SELECT setval('ledger_transactions_id_seq', $1)", late + 100)
    result = await audits.audit(world.store, routine=True)
    assert (result.routine, result.findings) == (stays_routine, [])
    await world.tamper("UPDATE ledger_transactions SET actor = 'staff:1' WHERE id = $1", late)
    assert f"id={late}: it moves cash" in (await routine(world)).findings[0]


async def test_a_change_to_old_history_is_left_to_the_full_audit_and_after_that_nothing_is_routine(world):
    await world.account()
    await draw_a_line(world)
    await world.tamper("UPDATE ledger_transactions SET actor = 'staff:1'")
    assert (await routine(world)).findings == []
    point = await world.owner.fetchval("SELECT body FROM audit_starting_point")
    assert (await audits.run(world.store, "test")).findings
    after = await routine(world)
    assert after.findings and after.notes == [
        "This was a full audit, because an audit has failed, and no full one has passed since."
    ]
    assert await world.owner.fetchval("SELECT body FROM audit_starting_point") == point


async def test_a_routine_audit_does_not_count_as_a_full_one_in_the_metrics(new_world):
    world = await new_world(at="2040-01-01 12:00-08")
    for hour in (13, 15):
        await routine(world)
        await world.set_clock(f"2040-01-01 {hour}:00-08")
    metrics = await world.metrics()
    assert [metrics[f"fairhall_{kind}_age_seconds",] / 3600 for kind in ("audit", "full_audit")] == [2, 3]


async def test_the_owner_cannot_move_the_starting_point(world):
    await draw_a_line(world)
    await world.account()
    await world.tamper(
        """UPDATE audit_starting_point
           SET body = jsonb_set(body::jsonb, '{remaining,ledger_transactions,first}', '99')::text"""
    )
    caught = await routine(world)
    assert (caught.routine, caught.findings) == (False, [audits._FORGED])
    assert await world.owner.fetchval("SELECT kind FROM alerts") == "audit-failed"
    assert (await routine(world)).findings == []


async def test_a_chain_that_was_rebuilt_fails_both_audits(world):
    await world.account()
    await draw_a_line(world)
    for statement in (FORGERY, REBUILD):
        await world.tamper(statement)
    await chain.checkpoint(world.store)
    assert "rewritten or lost since" in "".join(await world.findings_of_both())


async def test_after_a_restore_the_first_audit_is_full(world):
    await draw_a_line(world)
    await hold(world)
    await release(world)
    first, second = await routine(world), await routine(world)
    assert "restored" in first.notes[0] and (first.routine, second.routine) == (False, True)


async def test_no_starting_point_is_left_on_a_link_that_was_lost_while_the_audit_ran(world, monkeypatch):
    await chain.checkpoint(world.store)
    honest = routine_audit.next_start

    async def ahead(*arguments):
        return replace(await honest(*arguments), link=99)

    monkeypatch.setattr(routine_audit, "next_start", ahead)
    await routine(world)
    assert not await world.owner.fetchval("SELECT count(*) FROM audit_starting_point")


async def test_a_read_only_database_is_audited_from_its_starting_point_and_left_alone(world):
    await draw_a_line(world)
    await world.account()
    async with connect(world.database.url, 1) as pool:
        await pool.execute("SET default_transaction_read_only = on")
        result = await audits.run(replace(world.store, pool=pool), "test", routine=True)
    assert (result.routine, result.transactions, result.findings) == (True, 1, [])
    assert "has left no starting point" in result.notes[-1]
