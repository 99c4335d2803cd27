"""Pure: the record of a round, how its cards and balls derive from its seed, and its verifier."""
