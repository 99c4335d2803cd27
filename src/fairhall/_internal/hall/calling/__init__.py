"""Calling a game: each ball, its window for claims, holds and outages, and which terminals are keeping up."""
