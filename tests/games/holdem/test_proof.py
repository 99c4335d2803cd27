from itertools import combinations

from fairhall._internal.games.holdem.proof import draw_table_cards, set_aside, ticket_pocket
from fairhall._internal.games.holdem.rules.cards import names

SEED = bytes(range(64))


def test_the_derivation_is_frozen():
    """Every published record depends on it. docs/reference/records.md gives the same example."""
    assert (
        " ".join(names(draw_table_cards(SEED, bytes(32), bytes(32))))
        == "Ac Qs 3h 2c 9c 2d 4c Qh 4h 5h 7h 8s Ks 9d Td 8d"
    )
    assert [" ".join(names(ticket_pocket(SEED, serial))) for serial in (1, 631)] == ["Qc 5c", "7d 6h"]


def test_each_run_of_630_tickets_is_every_pair_of_the_other_36_cards_in_a_fresh_order():
    first, second = ([ticket_pocket(SEED, start + place) for place in range(630)] for start in (1, 631))
    others = sorted(set(range(52)) - set(set_aside(SEED)), reverse=True)
    assert set(first) == set(second) == set(combinations(others, 2))
    assert first != second


def test_the_table_is_the_cards_set_aside_in_an_order_that_waits_for_the_seal():
    zero, one = bytes(32), bytes(31) + b"\1"
    deals = [draw_table_cards(SEED, *inputs) for inputs in ((zero, zero), (one, zero), (zero, one))]
    assert [sorted(deal) for deal in deals] == [set_aside(SEED)] * 3
    assert len(set(map(tuple, deals))) == 3
