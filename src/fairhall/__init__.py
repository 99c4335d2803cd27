"""Fairhall, an open central gaming system.

Its interfaces are the `fairhall` command and the HTTP API. The Python modules are internal.
"""
