"""One folder for each game, with everything about it. `registry` lists them."""
