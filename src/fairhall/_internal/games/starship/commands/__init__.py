"""Everything that changes the game, from a route or from timed work."""
