"""Each check must object when the journal and the outcome part."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from soak.checks import books, rounds
from soak.checks.delayed import DelayedClaim
from soak.checks.tables import Tables
from soak.findings import Doubled, Lost
from soak.journal import Journal, Movement, Wager

EXAMPLE = Path(__file__).parents[2] / "docs/example/record.json"
RECORD = json.loads(EXAMPLE.read_text())
ROUND = RECORD["header"]["round"]
DEPOSIT, STAKE = Movement("1", "deposit", None, 1000), Movement("1", "stake", ROUND, -200)
MARK = (99, 1, 7)
TABLES = Tables(
    requested=Counter([DEPOSIT, STAKE]),
    settled=Counter({("1", ROUND): 150}),
    balances={"1": 950},
    marks=Counter([MARK]),
    markings=Counter([MARK]),
    events={("holdem", 1): ("holdem-finished", {"draw": 1})},
    unrecorded={},
)


@pytest.fixture
def journal():
    return Journal(
        accounts={"1"},
        movements=Counter([DEPOSIT, STAKE]),
        wagers={
            (ROUND, 1): Wager(200, credited_to="1"),
            (ROUND, 2): Wager(600, paid_cents=450),
            (ROUND, 3): Wager(200, paid_cents=0),
        },
        marks_asked={(99, 1): {7, 8}},
        marks_acknowledged={(99, 1): {7}},
        shown={(ROUND, "card 1"): ["Qc", "5c"], (ROUND, "board 0"): "Qh"},
        events=dict(TABLES.events),
    )


def wrong(journal, tables=TABLES):
    records = {ROUND: RECORD}
    found = (
        *books.check_money(journal, tables, records),
        *books.check_marks(journal, tables),
        *books.check_events(journal, tables),
        *rounds.check_wagers(journal, records),
        *rounds.check_shown(journal, records, tables.unrecorded),
    )
    return " ".join(found)


def test_a_true_journal_passes(journal):
    assert not wrong(journal)


@pytest.mark.parametrize(
    ("change", "sentence"),
    [
        ({"requested": Counter([DEPOSIT])}, "1 acknowledged, and 0 in the ledger"),
        ({"requested": Counter([DEPOSIT, STAKE, STAKE])}, "1 acknowledged, and 2 in the ledger"),
        ({"settled": Counter({("1", ROUND): 300})}, "owed 1 150 cents, and paid 300"),
        ({"balances": {"1": 951}}, "should hold 950 cents"),
        ({"balances": {"1": 950, "2": 0}}, "nobody was told of it"),
        ({"marks": Counter(), "markings": Counter()}, "on the card 0 times"),
        ({"markings": Counter([MARK, MARK])}, "in the log 2"),
        ({"marks": Counter([MARK, (99, 1, 9)])}, "never asked for"),
        ({"events": {}}, "is kept as None"),
    ],
)
def test_tables_that_differ_are_named(journal, change, sentence):
    assert sentence in wrong(journal, replace(TABLES, **change))


def test_a_record_that_differs_is_named(journal):
    del journal.wagers[ROUND, 3]
    journal.wagers[ROUND, 4] = Wager(200)
    journal.wagers[ROUND, 2].paid_cents = 150
    journal.see(ROUND, "board 1", "As")
    journal.see(ROUND + 1, "commitment", "00")
    found = wrong(journal)
    assert "serial 3, which nobody was sold" in found
    assert "sold at 200 cents, and its record has 0" in found
    assert "won 450 cents, and was paid 150" in found
    assert "showed board 1 as As, and ended with 4c" in found
    assert "showed commitment as 00, and ended with nothing" in found


def test_a_run_in_which_a_game_never_finished_fails(journal):
    assert [s.split()[3] for s in rounds.check_ended(journal, {ROUND: RECORD})] == ["big", "starship"]


def test_the_reserve_must_pay_a_delayed_claim_just_what_it_was_due():
    """Card 2 has a line from call 14. Part 1 is 90 cents, and card 9 is made to win it on call 15."""
    record = json.loads((EXAMPLE.parent / "jackpot.json").read_text())
    game = record["header"]["round"]
    record["header"]["claims"][0]["call"] = 15
    journal = Journal(accounts={"2"}, wagers={(game, 2): Wager(50, credited_to="2")})
    won = rounds.prize_cents(record, 2)

    def objections(paid, *claims):
        tables = replace(
            TABLES,
            requested=Counter(),
            settled=Counter({("2", game): won + paid}),
            balances={"2": won + paid},
            delayed_claims={game: claims},
        )
        return [type(found) for found in books.check_money(journal, tables, {game: record})][:1]

    tie, first = (DelayedClaim(payment, call, 2, [7, 20, 53]) for payment, call in ((1, 15), (2, 14)))
    assert objections(45, tie) == objections(90, tie, first) == []
    assert objections(45) == objections(90, tie) == [Doubled]
    assert objections(0, tie) == [Lost]


def test_a_ball_past_the_end_needs_a_delayed_claim_and_must_follow_from_the_seed():
    record = json.loads((EXAMPLE.parent / "jackpot.json").read_text())
    game, called = record["header"]["round"], record["header"]["outcome"]["balls"]
    records, after = {game: record}, f"ball {len(called) + 1}"
    shuffle = rounds.whole_shuffles(records, [game])
    assert [shuffle[game, f"ball {call + 1}"] for call in range(len(called))] == called

    def objections(ball, unrecorded):
        return list(rounds.check_shown(Journal(shown={(game, after): ball}), records, unrecorded))

    assert not objections(shuffle[game, after], shuffle)
    assert objections(called[0], shuffle)
    assert objections(shuffle[game, after], rounds.whole_shuffles(records, []))
