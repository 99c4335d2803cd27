"""Many draws at once, and who wins them."""

from dataclasses import dataclass

import numpy as np

from fairhall._internal.games.holdem.lab import kernel
from fairhall._internal.games.holdem.lab.lookups import NO_HAND, lookups
from fairhall._internal.games.holdem.rules.cards import DECK
from fairhall._internal.games.holdem.rules.table import SET_ASIDE
from fairhall._internal.lab.blocks import Array

WHOLE_DECK = np.array(DECK, np.int8)


@dataclass(frozen=True)
class Scored:
    """What `kernel.score` gives."""

    pockets: Array
    ranks: Array
    to_beat: Array
    weakest_bad_beat: Array


def deal(generator: np.random.Generator, draws: int, deck: Array = WHOLE_DECK) -> Array:
    return kernel.deal(deck, generator.random((draws, SET_ASIDE)))


def score(dealt: Array) -> Scored:
    return Scored(*kernel.score(dealt, lookups()))


def winners(scored: Scored, sold: Array) -> tuple[Array, Array, Array]:
    """Which tickets win A, B and C. `sold` holds their ranks, with tickets on the first axis and draws on the
    last. An axis between them keeps separate sales apart."""
    best = sold.min(axis=0)
    bad_beat = (scored.to_beat <= sold) & (sold <= scored.weakest_bad_beat)
    best_bad_beat = np.where(bad_beat, sold, NO_HAND).min(axis=0)
    return sold < scored.to_beat, (sold == best) & (best >= scored.to_beat), sold == best_bad_beat
