import pytest

from tests.support.games.holdem import ADULT, at, buy, make_draw, paper, raising, web_player


@pytest.fixture
async def books(world, clerk):
    """Ticket 1 is paid at a counter, 2 is unclaimed, 3 is credited on the web, 4 is sealed and 5 is on sale."""
    await world.start_routine_audits()
    paid, _ = await buy(clerk, draws=2)
    await buy((await web_player(world)).caller, {}, first_draw=3)
    _, on_sale = await buy(clerk, first_draw=4, draws=2)
    await clerk.post("/holdem/raises", **raising(on_sale, 400), **ADULT)
    for number in (1, 2, 3):
        await make_draw(world, number)
    await clerk.post("/holdem/payments", **paper(paid))
    await world.run_to(at("20:03:45"))
    assert await world.findings() == []
    return world


def entries_of(once):
    return f"transaction_id = (SELECT id FROM ledger_transactions WHERE once = 'holdem:{once}')"


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (
            "UPDATE holdem_tickets SET shares = 5 WHERE id = 2",
            "rounds id=2: The wagers are not the ones that were sealed",
        ),
        (
            "UPDATE holdem_tickets SET shares = 5 WHERE id = 4",
            "rounds id=4: The wagers are not the ones",
        ),
        (
            "UPDATE holdem_tickets SET shares = 5 WHERE id = 5",
            "holdem_draws round_id=5: it sold 1 tickets with 2 shares",
        ),
        ("UPDATE holdem_tickets SET serial = 77 WHERE id = 5", "up to serial 77"),
        (
            "UPDATE holdem_tickets SET issued_at = clock() WHERE id = 1",
            "holdem_tickets id=1: it was issued after",
        ),
        (
            "UPDATE holdem_tickets SET control_digest = (SELECT control_digest FROM holdem_void_papers) WHERE id = 5",
            "holdem_tickets id=5: a paper",
        ),
        (
            "UPDATE holdem_tickets SET paid_at = NULL WHERE id = 1",
            "for holdem:1:1 in round 1, where the rules give nothing",
        ),
        (
            "UPDATE holdem_tickets SET paid_at = clock() WHERE id = 2",
            "holdem_draws round_id=2: the ledger lacks holdem:2:1",
        ),
        (
            f"UPDATE ledger_entries SET amount_cents = amount_cents * 2 WHERE {entries_of('1:1')}",
            "for holdem:1:1 in round 1",
        ),
        (
            f"UPDATE ledger_entries SET account = 'cash-rounding' WHERE line > 0 AND {entries_of('3:1')}",
            "for holdem:3:1 in round 3",
        ),
        (
            f"UPDATE ledger_entries SET account = 'gone' WHERE account ~ 'jackpot' AND {entries_of('2:split')}",
            "for holdem:2:split",
        ),
        (
            f"UPDATE ledger_entries SET amount_cents = amount_cents / 2 WHERE {entries_of('1:jackpot-seed')}",
            "for holdem:1:jackpot-seed",
        ),
        (
            "UPDATE ledger_entries SET amount_cents = amount_cents * 2 WHERE account ~ 'commission|retailer'",
            "commission at the draw's rate",
        ),
        (
            "UPDATE holdem_draws SET expired_at = clock() WHERE round_id = 2",
            "holdem_draws round_id=2: its prizes expired early",
        ),
        (
            "UPDATE holdem_draws SET state = 'open' WHERE round_id = 4",
            "rounds id=4: it has no row in holdem_draws, or its state",
        ),
        ("UPDATE rounds SET header = header || ' ' WHERE id = 1", "rounds id=2: Its record does not follow"),
    ],
)
async def test_each_kind_of_tampering_is_named(books, change, named):
    await books.tamper(change)
    findings = await books.findings_of_both()
    assert any(named in finding for finding in findings), findings
