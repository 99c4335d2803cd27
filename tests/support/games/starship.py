"""Play Starship through the API. A test holds the keys, so it can search for entropy that gives the game it wants."""

import itertools

from fairhall._internal.draws.merkle import Tree
from fairhall._internal.games.starship import stored
from fairhall._internal.games.starship.proof import draw_balls
from fairhall._internal.games.starship.rules.game import outcome
from fairhall._internal.proof.record import canonical
from tests.support.world import ok


def no_win(end):
    return not end.wins


def some_win(end):
    """At least one card wins before the last ball, and at least one plays on."""
    return bool(end.wins) and end.wins[0].call < end.last_call


def any_win(end):
    return bool(end.wins)


async def peek(world, game_id):
    return (await stored.by_ids(world.store.pool, world.store, [game_id]))[game_id]


async def entropy_for(world, game_id, wanted):
    game = await peek(world, game_id)
    root = Tree(map(canonical, game.wagers)).root
    for count in itertools.count():
        entropy = count.to_bytes(32)
        if wanted(outcome(game.table, game.cards, draw_balls(game.round.seed, root, entropy))):
            return entropy.hex()
    return None


class Play:
    def __init__(self, world, player, turn):
        self.world, self.player, self.turn = world, player, turn

    @classmethod
    async def choose(cls, world, player, pattern="block-of-4", price_cents=25, cards=4):
        return cls(
            world,
            player,
            await player.post("/starship/games", pattern=pattern, price_cents=price_cents, cards=cards),
        )

    @property
    def game(self):
        return self.turn["game"]

    @property
    def path(self):
        return f"/starship/games/{self.game['id']}"

    @property
    def serials(self):
        return [card["serial"] for card in self.game["cards"]]

    @property
    def flashing(self):
        return [card["serial"] for card in self.game["cards"] if card["flashing"]]

    async def start_body(self, wanted=no_win):
        shown = {
            "pattern": self.game["pattern"],
            "total_cents": self.game["stake_cents"],
            "serials": self.serials,
        }
        return shown | {"entropy": await entropy_for(self.world, self.game["id"], wanted)}

    async def start(self, wanted=no_win):
        self.turn = await self.player.post(f"{self.path}/start", **await self.start_body(wanted))
        return self

    def next_request(self):
        """Lock in what is flashing, or else ask for the next ball."""
        shown = len(self.game["balls"])
        return (
            (f"{self.path}/marks", {"call": shown})
            if self.flashing
            else (f"{self.path}/calls", {"call": shown + 1})
        )

    async def step(self):
        self.turn = ok(await self.player.send("POST", *self.next_request()))

    async def until(self, reached):
        while not reached(self):
            await self.step()
        return self

    async def finish(self):
        return await self.until(lambda play: play.game["state"] == "finished")


async def played(world, player, wanted=no_win, **choice):
    return await (await (await Play.choose(world, player, **choice)).start(wanted)).finish()
