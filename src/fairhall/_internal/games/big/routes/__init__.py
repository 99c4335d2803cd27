"""BIG Bingo's routes."""

from fairhall._internal.games.big.routes import console, jackpots, play, terms
from fairhall._internal.games.big.stored import NAME
from fairhall._internal.hall.routes import add_routes
from fairhall._internal.http.routing import api_router

router = api_router("BIG Bingo", "/big")

for _part in (play, console, terms, jackpots):
    router.routes.extend(_part.router.routes)
add_routes(router, NAME)
