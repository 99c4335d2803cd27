"""The server, put together from the areas and the registered games."""
