"""One module of routes for each game, named for it."""
