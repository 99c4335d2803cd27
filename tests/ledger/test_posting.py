import asyncio
from datetime import UTC, date, datetime

import asyncpg
import pytest

from fairhall._internal.ledger import posting, reading, totals
from fairhall._internal.ledger.posting import Origin, Transaction
from fairhall._internal.paging import ABOVE_ALL

ORIGIN = Origin("test", datetime(2026, 1, 1, tzinfo=UTC), date(2026, 1, 1), None)

CHANGES = [
    "UPDATE ledger_entries SET amount_cents = amount_cents * 2",
    "DELETE FROM ledger_entries",
    "TRUNCATE ledger_entries",
    "UPDATE ledger_transactions SET actor = 'someone else'",
    "DELETE FROM ledger_transactions",
]


@pytest.fixture
async def move(world):
    """These postings belong to no game or till, so the audit would rightly object to them."""
    world.tampered = True

    async def move(*all_entries, kind="test", once=None):
        """Straight to the database, past the pipeline's locks, since its own guards are what is tested."""
        rows = [posting._encode(Transaction(kind, ORIGIN, entries, once=once)) for entries in all_entries]
        await world.store.pool.execute("SELECT ledger_post($1)", rows)

    await move({"house": -100, "player:1": 60, "player:2": 40})
    return move


async def test_a_players_lines_carry_the_balance_after_them(world, move):
    await move({"player:1": -25, "house": 25}, {"player:1": 5, "house": -5, "unused": 0})
    lines = await reading.statement(world.store.pool, "player:1", UTC, ABOVE_ALL, 10)
    assert [(line.line, line.amount_cents, line.balance_cents) for line in lines] == [
        (3, 5, 40),
        (2, -25, 35),
        (1, 60, 60),
    ]
    assert await totals.balances(world.store.pool) == {"house": -80, "players:": 80}


@pytest.mark.parametrize(
    ("entries", "said"),
    [
        ({"player:1": 10, "house": -9}, "sum to zero"),
        ({"player:1": 10}, "sum to zero"),
        ({}, "must have entries"),
        ({"player:1": -61, "house": 61}, "never_overdrawn"),
        ({"player:3": -1, "house": 1}, "never_overdrawn"),
    ],
)
async def test_the_database_refuses_a_bad_transaction_and_its_whole_batch(world, move, entries, said):
    with pytest.raises(asyncpg.CheckViolationError, match=said):
        await move({"player:2": 1, "house": -1}, entries)
    assert await totals.balances(world.store.pool) == {"house": -100, "players:": 100}


async def test_the_database_refuses_to_pay_one_prize_twice(move):
    prize = {"player:1": 10, "house": -10}
    await move(prize, kind="prize", once="card 7")
    with pytest.raises(asyncpg.UniqueViolationError):
        await move(prize, kind="prize", once="card 7")
    with pytest.raises(asyncpg.CheckViolationError):
        await move(prize, kind="prize")


async def test_not_even_the_owner_can_add_entries_that_belong_to_no_transaction(world):
    with pytest.raises(asyncpg.CheckViolationError, match="belong to a transaction"):
        await world.owner.execute("INSERT INTO ledger_entries VALUES (999999, 'a', 1), (999999, 'b', -1)")


async def test_not_even_the_owner_can_edit_an_entry(world, move):
    for change in CHANGES:
        with pytest.raises(asyncpg.IntegrityConstraintViolationError, match="is refused"):
            await world.owner.execute(change)


async def test_the_servers_role_cannot_alter_the_ledger_or_the_clock(world, move):
    for change in [
        *CHANGES,
        "UPDATE ledger_balances SET balance_cents = 1000000",
        "INSERT INTO ledger_entries (transaction_id, account, amount_cents) VALUES (1, 'a', 1), (1, 'b', -1)",
        "ALTER TABLE ledger_entries DISABLE TRIGGER must_balance",
        "SET session_replication_role = replica",
        "CREATE OR REPLACE FUNCTION clock() RETURNS timestamptz LANGUAGE sql RETURN now()",
    ]:
        with pytest.raises(asyncpg.InsufficientPrivilegeError):
            await world.store.pool.execute(change)


async def test_concurrent_withdrawals_stop_at_zero(world, move):
    ends = await asyncio.gather(
        *(move({"player:1": -7, "house": 7}) for _ in range(20)), return_exceptions=True
    )
    assert sum(isinstance(end, asyncpg.CheckViolationError) for end in ends) == 12
    assert await reading.balance(world.store.pool, "player:1") == 4


async def test_batches_that_name_players_in_opposite_orders_do_not_deadlock(world, move):
    one, two, three, four = ({f"player:{number}": 1, "house": -1} for number in (1, 2, 3, 4))
    await move(three, four)
    half_way = "SELECT FROM ledger_balances WHERE account IN ('player:3', 'player:4') FOR UPDATE"
    await world.race(move(one, three, two), move(two, four, one), at=half_way)
    assert await totals.balances(world.store.pool) == {"house": -108, "players:": 108}
