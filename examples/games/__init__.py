"""Laid out as `fairhall/_internal/games` is, so that a game can be moved there unchanged."""
