"""A BIG Bingo player, and their terminal."""

import asyncio
from typing import Any

from soak.client import Client
from soak.journal import Wager
from soak.players.counter import Account

_LOOK_SECONDS = 0.5
_CLOSED = ("sales-closed",)


async def play(account: Account, player: Client, terminal: Client, over: asyncio.Event) -> None:
    finished = False  # A void game alone would prove little.
    while not (over.is_set() and finished):
        game = (await _look(player, terminal))["selling"]
        if game and (serials := await _buy(account, player, game)):
            if player.random.random() < 0.15 and await _hand_back(account, player, game, serials):
                continue
            finished |= await _mark_to_the_end(player, terminal, game["id"], over)
            await account.visit_counter()
        else:
            await player.rest(_LOOK_SECONDS)


async def _look(player: Client, terminal: Client) -> Any:
    hall = await player.get("/big")
    for place in ("playing", "selling", "last"):
        if hall[place]:
            player.journal.see_bingo(hall[place])
    if hall["playing"]:
        await terminal.send("PUT", "/big/heard")
    return hall


async def _buy(account: Account, player: Client, game: Any) -> list[int]:
    cards = 3 * player.random.randint(5, 10)
    price = cards * game["price_cents"]
    held = await player.pay(f"/big/games/{game['id']}/cards", cards=cards, total_cents=price, unless=_CLOSED)
    if held is None:
        return []
    account.move("stake", game["id"], -price)
    for serial in held["serials"]:
        player.journal.sold(game["id"], serial, Wager(game["price_cents"], account.number))
    player.journal.acts["big sales"] += 1
    return list(held["serials"])


async def _hand_back(account: Account, player: Client, game: Any, serials: list[int]) -> bool:
    if await player.pay(f"/big/games/{game['id']}/refunds", unless=_CLOSED) is None:
        return False
    account.move("refund", game["id"], len(serials) * game["price_cents"])
    for serial in serials:
        del player.journal.wagers[game["id"], serial]
    player.journal.acts["big refunds"] += 1
    return True


async def _mark_to_the_end(player: Client, terminal: Client, game_id: int, over: asyncio.Event) -> bool:
    """False if the game was void."""
    marked = 0
    while True:
        hall = await _look(player, terminal)
        game = next((g for g in (hall["playing"], hall["selling"]) if g and g["id"] == game_id), None)
        if game is None:
            last = hall["last"] or {}
            return bool(last.get("id") == game_id and last["state"] == "finished")
        if len(game["balls"]) > marked:
            marked = len(game["balls"])
            await _mark(player, game)
        # The calls hold unless someone answers each in its window, and the last player to leave has no help with that.
        await (asyncio.sleep if over.is_set() else player.rest)(_LOOK_SECONDS)


async def _mark(player: Client, game: Any) -> None:
    journal = player.journal
    for card in game["cards"]:
        journal.marks_asked[game["id"], card["serial"]] = set(card["numbers"]) & set(game["balls"])
    path = f"/big/games/{game['id']}/marks"
    if answer := await player.repeat(path, call=len(game["balls"]), unless=("not-in-play",)):
        for serial, numbers in answer["marked"].items():
            card = game["id"], int(serial)
            journal.marks_acknowledged[card] = journal.marks_asked[card] | set(numbers)
        journal.acts["big marks"] += 1
