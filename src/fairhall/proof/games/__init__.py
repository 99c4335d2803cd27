"""One module for each game, named for it: its derivation, and a `replay` that the verifier calls."""
