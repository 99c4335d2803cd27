from fairhall._internal.office import pruning
from fairhall._internal.store import events
from tests.support.games.holdem import at
from tests.support.world import ok

TABLES = ("retry_keys", "events", "seats", "staff_sessions", "wrong_tries", "proposals")


async def prune_on(world, day):
    await world.set_clock(at("12:00:00", day))
    await world.owner.execute("DELETE FROM due_work WHERE job <> 'prune'")
    while (
        await world.owner.execute("UPDATE due_work SET due_at = clock() WHERE subject > 0")
        and await world.step()
    ):
        pass
    return {table for table in TABLES if await world.owner.fetchval(f"SELECT count(*) FROM {table}")}


async def test_old_rows_go_and_a_retry_key_holds_for_thirty_days(new_world, monkeypatch):
    world = await new_world(at=at("13:00:00", "2026-06-01"))
    monkeypatch.setattr(pruning, "_PAGES", 1)
    account = await world.account()
    await world.seat(account)
    await world.terminal().refused("/player-session", account=account.number, pin="0000")
    top_up = "POST", "/accounts/top-ups", {**account.login, "amount_cents": 100}, "the-same-key"
    await world.owner.execute(
        """UPDATE due_work SET due_at = clock() WHERE job = 'prune';
           UPDATE events SET at = clock();
           INSERT INTO proposals (proposed_by, request_box, expires_at) VALUES (1, '', clock());
           INSERT INTO events (stream, number, kind, data) SELECT 'many', n, '', '{}' FROM generate_series(1, 500) n"""
    )
    first = ok(await account.cashier.send(*top_up))
    assert await prune_on(world, "2026-06-08") == {"retry_keys", "events", "seats", "proposals"}
    assert await prune_on(world, "2026-07-01") == {"retry_keys", "proposals"}
    assert ok(await (await world.staff("harbour-cashier")).send(*top_up)) == first
    assert await prune_on(world, "2026-07-02") == set()
    assert await world.owner.fetchval("SELECT array_agg(subject) FROM due_work") == [0]


async def test_a_screen_whose_next_event_is_gone_starts_from_the_newest(world):
    for _ in range(5):
        await world.write(events.announce, "test", "test")
    await world.owner.execute("DELETE FROM events WHERE stream = 'test' AND number <= 2")
    seen = (None, 0, 1, 2, 4, 5, 2**63 - 1)
    assert [(await events.resume_from(world.store, {"test": number}))["test"] for number in seen] == [
        5,
        5,
        5,
        2,
        4,
        5,
        5,
    ]
