"""Starship Personal Play. The account's lock makes a request its game's only writer."""
