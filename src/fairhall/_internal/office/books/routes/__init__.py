"""This subject's part of the API. Each module has a `router`."""
