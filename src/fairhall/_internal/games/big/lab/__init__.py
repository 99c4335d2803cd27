"""BIG Bingo by simulation, with every number marked and every win claimed on its call."""
