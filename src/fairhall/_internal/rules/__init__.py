"""Pure: what each game pays, and its exact odds. Numbers in brackets are clauses of the game's conditions."""
