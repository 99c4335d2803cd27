"""This area's part of the API. Each module has a `router`."""
