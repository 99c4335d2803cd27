"""The routes that every hall game has under its own prefix. Those of plans and sessions act on the whole hall."""

from fastapi import APIRouter

from fairhall._internal.hall.routes import console, sessions


def add_routes(router: APIRouter, game_name: str) -> None:
    console.add_routes(router, game_name)
    sessions.add_routes(router, game_name)
