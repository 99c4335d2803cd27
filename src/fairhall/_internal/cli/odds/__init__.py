"""`fairhall odds`: the commands, and what each game's sheet says."""
