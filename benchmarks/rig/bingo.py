"""A game of BIG Bingo whose players hold their cards."""

from benchmarks.rig.clients import Http


async def sell_cards(http: Http, caller: str, players: list[str]) -> int:
    """The caller opens sales, and each player buys three cards. Returns the game's id."""
    await http.send("POST", "/big/games", caller)
    game_id: int = (await http.ask("GET", "/big", caller))["selling"]["id"]
    for token in players:
        await http.send("POST", f"/big/games/{game_id}/cards", token, {"cards": 3, "total_cents": 150})
    return game_id
