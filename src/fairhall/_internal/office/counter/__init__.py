"""What a counter does that involves every game."""
