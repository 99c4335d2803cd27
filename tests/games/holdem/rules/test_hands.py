import json
import random
from collections import Counter
from itertools import combinations

import pytest
from phevaluator import evaluate_cards

from fairhall._internal.games.holdem.rules import cards, hands
from fairhall._internal.refusals import Malformed
from tests.support.files import outside


def test_all_five_card_hands_fall_into_the_known_categories_and_7462_ranks():
    counts, examples = Counter(), {}
    for five in combinations(range(52), 5):
        rank = hands.rank(five)
        counts[rank] += 1
        examples[rank] = five
    assert sorted(counts) == list(range(1, 7463))
    assert all(evaluate_cards(*cards.names(five)) == rank for rank, five in examples.items())
    categories = Counter()
    for rank, five in examples.items():
        categories[hands.best_five(five).category] += counts[rank]
    assert categories == {
        "royal-flush": 4,
        "straight-flush": 36,
        "four-of-a-kind": 624,
        "full-house": 3_744,
        "flush": 5_108,
        "straight": 10_200,
        "three-of-a-kind": 54_912,
        "two-pair": 123_552,
        "one-pair": 1_098_240,
        "high-card": 1_302_540,
    }
    weakest_quads = max(
        rank
        for rank, five in examples.items()
        if rank < 400 and hands.best_five(five).category == "four-of-a-kind"
    )
    assert weakest_quads == hands.WEAKEST_FOUR_OF_A_KIND


@pytest.mark.parametrize(
    "deck",
    [range(52), [card for card in range(52) if card % 4 < 2], range(32, 52)],
    ids=["the whole deck", "two suits, for flushes", "five ranks, for quads"],
)
def test_six_and_seven_cards_agree_with_phevaluator(deck):
    chance = random.Random(1)
    for tried in range(10_000):
        held = chance.sample(deck, 6 + tried % 2)
        assert hands.rank(held) == evaluate_cards(*cards.names(held))
        if tried % 9 == 0:
            best = hands.best_five(held)
            assert set(best.cards) <= set(held) and evaluate_cards(
                *cards.names(best.cards)
            ) == best.rank == hands.rank(held)


def test_the_ranks_in_the_published_file():
    known = json.loads(outside("phe_7cards.json").read_text())
    assert {text: hands.best_five(cards.read(text)).rank for text in known} == known


@pytest.mark.parametrize(
    ("held", "best"),
    [
        ("Ah 2h 3h 4h 5h Kd", "5h 4h 3h 2h Ah"),
        ("2c Ks 2d 9h Kd 9c As", "Ks Kd 9h 9c As"),
        ("3c 3d Ah 3s Ad", "3c 3d 3s Ah Ad"),
    ],
)
def test_the_best_five_come_in_the_order_that_decides(held, best):
    assert " ".join(cards.names(hands.best_five(cards.read(held)).cards)) == best


def test_an_ace_is_high_or_low_and_its_low_straight_is_the_weakest():
    strongest_first = [
        "Tc Jd Qh Ks Ac",
        "9c Td Jh Qs Kc",
        "2c 3d 4h 5s 6c",
        "Ac 2d 3h 4s 5c",
        "Ac Ad Ah Ks Qc",
    ]
    assert [hands.rank(cards.read(held)) for held in strongest_first] == [1600, 1601, 1608, 1609, 1610]


@pytest.mark.parametrize(
    "typed", ["Ts Ah", "10s ah", "ts AH", "T♠ A♥", "10♠\ufe0f,A♥\ufe0f", "TsAh", " 10S;\tA♡ "]
)
def test_cards_are_read_as_people_write_them(typed):
    assert cards.names(cards.read(typed)) == ["Ts", "Ah"]


@pytest.mark.parametrize("typed", ["1s", "11s", "A", "Ax", "A h", "sA"])
def test_what_is_not_a_card_is_refused_by_name(typed):
    with pytest.raises(Malformed, match="is not a card"):
        cards.read(typed)
