from dataclasses import replace

import numpy as np
import pytest

from fairhall._internal.games.big.lab import games, reserve
from fairhall._internal.games.big.rules import claims, odds, prizes
from fairhall._internal.games.big.rules.claims import JACKPOT, Claim, Win
from fairhall._internal.games.big.rules.prizes import HALL_POOLS
from fairhall._internal.games.big.rules.terms import (
    LAYOUT,
    PATTERNS,
    Level,
    Terms,
    jackpot_chances,
    jackpot_cost,
)
from fairhall._internal.lab.blocks import Run

EASY = Terms(levels=(Level(26, 900), Level(30, 100)))


@pytest.mark.parametrize(
    "terms",
    [
        Terms(),
        EASY,
        Terms(consolation=PATTERNS["four-corners"], price_cents=35),
        replace(EASY, part1=PATTERNS["full-card"], consolation=PATTERNS["one-line"]),
    ],
)
def test_the_simulation_agrees_with_the_rules_game_for_game(terms):
    numbers, balls = games.deal(np.random.default_rng(1), 60, 9)
    played = games.play(terms, numbers, balls)
    paid = games.paid(terms, 9, played.winners)
    assert (played.winners > 1).any()
    for game, called in enumerate(balls.tolist()):
        cards = dict(enumerate(map(tuple, numbers[:, game].T.tolist())))
        for card in cards.values():
            LAYOUT.check_card(card, "A card")
        marks = [Claim(call, card, frozenset(called[:call])) for call in range(1, 46) for card in cards]
        decision = claims.decide(terms, cards, called, marks)
        settled = prizes.settle(terms, decision.wins, {}, 9 * terms.price_cents)
        assert played.ended_on[game] == decision.ended_on
        assert played.winners[:, game].tolist() == [
            sum(win.prize == pool for win in decision.wins) for pool in HALL_POOLS
        ]
        assert paid[:, game].tolist() == [settled.paid_from(pool) for pool in HALL_POOLS]


def test_one_card_alone_is_full_when_the_exact_odds_say():
    crowd = games.simulate(Run(1), Terms(), 1, 50_000)
    assert crowd.mean_calls == pytest.approx(9 * 46 / 10, abs=0.05)
    assert (crowd.ended_by(0.6), crowd.pools["consolation"].tied) == (43, 0)
    assert crowd == games.simulate(Run(1, cores=1), Terms(), 1, 50_000)


def test_the_calculated_cost_of_jackpots_is_what_simulated_games_pay():
    assert odds.jackpot_cost_among(Terms(), 1) == pytest.approx(float(jackpot_cost(Terms())))
    played = games.play(EASY, *games.deal(np.random.default_rng(1), 30_000, 60))
    prize = np.select([played.ended_on <= 26, played.ended_on <= 30], [900, 100])
    assert (prize * played.winners[-1]).mean() / 60 == pytest.approx(
        odds.jackpot_cost_among(EASY, 60), rel=0.03
    )
    assert odds.jackpot_cost_among(EASY, 60) < 0.9 * jackpot_cost(EASY)


def test_the_reserve_gives_what_settlement_would_take_from_it():
    terms, gaps, levels = Terms(), [100, 900_000, 5, 3_000_000, 20, 10], [3, 2, 1, 3, 1, 1]
    pools, taken = {}, []
    for gap, level in zip(gaps, levels, strict=True):
        settled = prizes.settle(terms, [Win(JACKPOT, 0, 12, level)], pools, gap * terms.price_cents)
        pools = settled.carried_out
        taken.append(settled.shortfall_cents)
    won = np.array([terms.levels[level - 1].prize_cents for level in levels])
    assert reserve.drawn_by_then(terms, np.cumsum(gaps), won).tolist() == np.cumsum(taken).tolist()


def test_a_pool_with_no_income_needs_the_reserve_for_every_jackpot():
    terms = Terms(jackpot_rate=0, levels=(Level(16, 100),))
    [chance] = jackpot_chances(terms)
    for need in reserve.simulate(Run(1), terms, 500):
        assert need.reserve_cents[0.5] == pytest.approx(
            float(100 * chance * need.cards_sold), rel=0.02, abs=100
        )
