"""The routes under /api/v1 that all games share."""
