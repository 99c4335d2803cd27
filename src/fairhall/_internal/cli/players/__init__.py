"""Simulated players, who use only the public API. Each game has a module, named for it, with a `play`."""
