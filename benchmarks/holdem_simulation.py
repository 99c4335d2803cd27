"""Hold'em draws a second on one core, beside a loop over phevaluator's C call.

Fairhall deals each draw, counts the winners of every prize and adds them up. The baseline is handed its deals, and
only scores the four opponents and the 630 pairs.
"""

import random
from itertools import combinations

from phevaluator._pheval import evaluate_7cards

from benchmarks.comparing import Comparison, best_rates
from fairhall._internal.games.holdem.lab import odds
from fairhall._internal.games.holdem.rules.cards import DECK
from fairhall._internal.games.holdem.rules.table import SET_ASIDE, Table
from fairhall._internal.lab.blocks import Run

DRAWS = 2_000_000
BASELINE_DRAWS = 2_000


def measure() -> Comparison:
    shuffler = random.Random(1)
    decks = [shuffler.sample(DECK, len(DECK)) for _ in range(BASELINE_DRAWS)]
    deals = [(Table.dealt_from(deck), deck[SET_ASIDE:]) for deck in decks]

    def simulate() -> int:
        odds.with_all_sold(Run(seed=1, cores=1), DRAWS)
        return DRAWS

    def loop() -> int:
        evaluate = evaluate_7cards
        for table, left in deals:
            a, b, c, d, e = table.board
            for one, other in table.opponents:
                evaluate(a, b, c, d, e, one, other)
            for one, other in combinations(left, 2):
                evaluate(a, b, c, d, e, one, other)
        return len(deals)

    # Compiling and building the lookups fall in the first round, which is therefore never the best.
    ours, theirs = best_rates(simulate, loop)
    return Comparison("draws a second", ours, "phevaluator", theirs)
