"""BIG Bingo: a whole hall plays one game on 3 x 3 cards, for pools and a common Jackpot."""
