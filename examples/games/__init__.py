"""Laid out as `fairhall/_internal/games` is. A game imports its own modules relatively, so it moves there unchanged."""
