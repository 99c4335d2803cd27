import pytest

from fairhall._internal.office.audit import chain
from fairhall._internal.office.audit.audit import audit
from tests.support.games.starship import played, some_win
from tests.support.servers.server import refusal_line, run

# It balances, and agrees with every other table.
FORGERY = """
    WITH entries AS (UPDATE ledger_entries SET amount_cents = amount_cents / 2, balance_cents = balance_cents / 2),
    balances AS (UPDATE ledger_balances SET balance_cents = balance_cents / 2),
    totals AS (UPDATE ledger_totals SET balance_cents = balance_cents / 2)
    UPDATE ledger_days SET debit_cents = debit_cents / 2, credit_cents = credit_cents / 2"""

REBUILD = """
    WITH gone AS (DELETE FROM chain_links RETURNING *), days AS (DELETE FROM ledger_days),
    totals AS (DELETE FROM ledger_totals)
    INSERT INTO chain_outbox (transaction_ids, trail_id)
    SELECT transaction_ids, NULL FROM gone UNION ALL SELECT NULL, unnest(trail_ids) FROM gone"""


@pytest.fixture
async def kept(world):
    await world.start_routine_audits()
    await world.account()
    return await chain.checkpoint(world.store)


@pytest.mark.parametrize(
    ("statement", "finding"),
    [
        (FORGERY, "chain_links number=1: it does not match"),
        (
            "UPDATE trail SET actor = 'staff:1' WHERE kind = 'account-opened'",
            "chain_links number=1: it does not match",
        ),
        ("DELETE FROM trail WHERE kind = 'staff-signed-in'", "in its table 0"),
        ("INSERT INTO trail (kind, actor, details) VALUES ('x', 'x', '{}')", "outbox 0 times"),
        ("UPDATE ledger_days SET entries = 2", "is not the sum of its deposit entries"),
    ],
)
async def test_a_change_to_history_breaks_the_chain(world, kept, statement, finding):
    assert (await audit(world.store, [kept])).findings == []
    await world.tamper(statement)
    assert finding in "\n".join(await world.findings_of_both())


async def test_only_a_checkpoint_kept_elsewhere_catches_a_forger_who_rebuilds_the_chain(
    world, kept, tmp_path
):
    file = tmp_path / "mail.txt"
    file.write_text(f"Last night's:\r\n> {kept[:70]}\r\n> {kept[70:].upper()}\r\n", "utf-16")
    await world.tamper(FORGERY)
    await world.tamper(REBUILD)
    await chain.checkpoint(world.store)
    assert await world.findings() == []
    failed = run("audit", "--checkpoint", file, *world.database.flags)
    assert failed.returncode == 1 and "rewritten or lost since" in failed.stdout
    [alert] = (await (await world.staff("auditor")).get("/alerts"))["items"]
    assert alert["kind"] == "audit-failed"
    mistyped = kept[:-1] + ("0" if kept[-1] != "0" else "1")
    assert "did not sign it" in (await audit(world.store, [mistyped])).findings[0]
    file.write_text(kept[:-1])
    assert "cut short" in refusal_line(run("audit", "--checkpoint", file, *world.database.flags))


async def test_a_posting_that_commits_late_is_still_chained_and_a_large_win_is_noted(new_world):
    world = await new_world(large_payment_cents=100)
    player = await world.seat(await world.account())
    async with world.store.pool.acquire() as slow, slow.transaction():
        await slow.execute("SELECT write_trail($1)", [{"kind": "slow", "actor": "system", "details": {}}])
        play = await played(world, player, some_win)
        await chain.checkpoint(world.store)
    for _ in range(2):
        await chain.checkpoint(world.store)
    assert await world.owner.fetchval("SELECT count(*) FROM chain_outbox") == 0
    won = await world.owner.fetchval(
        "SELECT sum((details ->> 'prize_cents')::int) FROM trail WHERE kind = 'large-win'"
    )
    assert won == play.game["won_cents"]
