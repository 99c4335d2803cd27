"""What takes a reason and a second person: a game's terms, its hours, lapsing, adjustments and reversals."""
