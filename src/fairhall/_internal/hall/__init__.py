"""A hall's evening, whichever games it plays. `game.py` says what a hall game must give it."""
