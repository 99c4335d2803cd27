import json

import pytest

from tests.support.games.starship import Play, played
from tests.support.servers.server import run


@pytest.fixture
async def books(world):
    """Transactions: 1 a deposit, 2 a stake, 3 its $2 prize, 4 a cash-out, 5 a stake. Round 2 is still in play."""
    await world.start_routine_audits()
    account = await world.account()
    player = await world.seat(account)
    await played(world, player, lambda end: [win.call for win in end.wins] == [12])
    await account.cashier.post("/accounts/cash-outs", **account.login, amount_cents=500)
    await (await (await Play.choose(world, player)).start()).step()
    assert await world.findings() == []
    return world


async def test_good_books_pass_with_their_balances(books):
    ended = run("audit", "--json", *books.database.flags)
    assert (ended.returncode, json.loads(ended.stdout)["balances_cents"]) == (
        0,
        {"players:hall": 1500, "starship:prizes": -200, "starship:stakes": 200, "tills": -1500},
    )


async def test_an_altered_balance_fails_the_command_and_is_named(books):
    await books.tamper("UPDATE ledger_balances SET balance_cents = balance_cents + 1")
    ended = run("audit", *books.database.flags)
    assert ended.returncode == 1
    assert "ledger_balances account=player:1: it holds 1501 cents" in ended.stdout


async def test_a_prize_raised_with_every_sum_kept_right_fails_the_command_and_is_named(books):
    await books.tamper("UPDATE ledger_entries SET amount_cents = amount_cents * 2 WHERE transaction_id = 3")
    await books.tamper(
        "UPDATE ledger_entries SET balance_cents = balance_cents + 200 WHERE transaction_id >= 3"
    )
    await books.tamper("UPDATE ledger_balances SET balance_cents = balance_cents + 200")
    ended = run("audit", *books.database.flags)
    [finding] = [line for line in ended.stdout.splitlines() if line.startswith("WRONG")]
    assert ended.returncode == 1
    assert "ledger_transactions id=3" in finding and "starship:1:" in finding


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (
            "UPDATE ledger_entries SET amount_cents = -1999 WHERE transaction_id = 1 AND line IS NULL",
            "ledger_transactions id=1: its 2 entries sum to 1 ",
        ),
        (
            "UPDATE ledger_entries SET balance_cents = 7 WHERE line = 2",
            "ledger_entries transaction_id=2 account=player:1: it is line 2",
        ),
        ("DELETE FROM ledger_entries WHERE transaction_id = 4", "ledger_transactions id=4: its 0 entries"),
        (
            "DELETE FROM ledger_transactions WHERE id = 3",
            "starship_games round_id=1: the ledger lacks starship:1:",
        ),
        (
            "DELETE FROM ledger_transactions WHERE id = 1",
            "ledger_entries transaction_id=1 account=player:1: there is no such",
        ),
        (
            "UPDATE ledger_transactions SET round_id = 9 WHERE id = 3",
            "ledger_transactions id=3: it names round 9",
        ),
        (
            "UPDATE ledger_transactions SET actor = 'staff:1' WHERE id = 4",
            "ledger_transactions id=4: it moves cash in till:1",
        ),
        (
            "UPDATE ledger_transactions SET venue_id = 2 WHERE id = 2",
            "ledger_transactions id=2: it uses player:1 outside",
        ),
        (
            "UPDATE ledger_entries SET account = 'gift' WHERE transaction_id = 1 AND line IS NULL",
            "ledger_transactions id=1: its entry of -2000 cents in gift",
        ),
        ("UPDATE accounts SET closed_at = clock()", "accounts id=1: it is closed, and holds 1500"),
        (
            "UPDATE rounds SET header = replace(header, '\"prize_cents\":200', '\"prize_cents\":900')",
            "rounds id=1: The signature",
        ),
        ("UPDATE rounds SET entropy = sha256('x') WHERE id = 1", "rounds id=1: The row differs"),
        (
            "UPDATE rounds SET seed_box = sha256('x') || seed_box WHERE id = 2",
            "rounds id=2: its seed, record or game cannot be read",
        ),
        (
            "UPDATE starship_games SET cards = set_byte(cards, 0, 99) WHERE round_id = 2",
            "starship_games round_id=2: its cards",
        ),
        (
            "UPDATE starship_games SET balls = balls || balls WHERE round_id = 2",
            "starship_games round_id=2: its balls",
        ),
        (
            "UPDATE starship_games SET price_cents = 50 WHERE round_id = 2",
            "rounds id=2: The wagers",
        ),
        (
            "UPDATE starship_games SET state = 'void' WHERE round_id = 2",
            "starship_games round_id=2: it is void",
        ),
        (
            "UPDATE starship_games SET pattern = 'nonsense' WHERE round_id = 2",
            "starship_games round_id=2: its seed, prize table or cards cannot",
        ),
        ("DELETE FROM starship_games WHERE round_id = 2", "rounds id=2: it has no row in starship_games"),
        ("ALTER TABLE ledger_entries DISABLE TRIGGER must_balance", "ledger_entries: its guard must_balance"),
    ],
)
async def test_each_kind_of_tampering_is_named(books, change, named):
    await books.tamper(change)
    findings = await books.findings_of_both()
    assert any(finding.startswith(named) for finding in findings), findings
