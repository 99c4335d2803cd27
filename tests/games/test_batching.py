"""The same random commands give the same answers and books in batches on two workers as one at a time on one."""

import asyncio
import time
from collections import Counter
from random import Random
from types import SimpleNamespace

import pytest
from pydantic_core import to_jsonable_python

from fairhall._internal.accounts.gate import Payer
from fairhall._internal.accounts.seats import seats
from fairhall._internal.games.big.commands import marks, sales
from fairhall._internal.games.big.game import GAME
from fairhall._internal.games.holdem.commands.sales import Sell, Slip
from fairhall._internal.games.starship import stored
from fairhall._internal.games.starship.commands import choosing, play
from fairhall._internal.games.starship.commands.sales import Start
from fairhall._internal.hall.calling import delays
from fairhall._internal.refusals import Refusal
from fairhall._internal.rounds import scheduler, sealing, steps
from fairhall._internal.staff import logins
from fairhall._internal.store.pipeline import run
from fairhall._internal.store.pipeline.stored_answers import Retry
from tests.support.games import holdem
from tests.support.games.big import EVENING, Hall

WAVES = 150
# A refusal leaves an id unused in a different place, and a control number is random.
DIFFER = {"id", "round_id", "control_number", "barcode"}


def comparable(found):
    if isinstance(found, dict):
        return {name: comparable(inner) for name, inner in found.items() if name not in DIFFER}
    return list(map(comparable, found)) if isinstance(found, list) else found


class Evening:
    """Each method makes one kind of command. Many are refused: balances run out, and limits and calls are wrong."""

    async def open(self, world, random):
        self.world, self.random = world, random
        await world.owner.execute("DELETE FROM due_work WHERE game = 'hall'")
        await world.catch_up()
        self.hall = await Hall.open(world, players=3, cents=1500)
        await world.write(GAME.install)
        await world.write(scheduler.schedule, "holdem", "advance")
        await self.hall.start()
        await self.hall.caller.post("/big/games")
        self.next_game = (await self.hall.view("selling"))["id"]
        await self.hall.players[0].put("/player-session/limits", kind="loss", days=1, limit_cents=600)
        self.seats = [await seats.identify(world.store, player.token) for player in self.hall.players]
        web = await holdem.web_player(world)
        clerks = [
            await logins.identify(world.store, (await world.staff(f"{name}-clerk")).token)
            for name in ("anchor", "corner")
        ]
        self.payers = [Payer(clerk.actor, clerk.workplace, clerk=clerk) for clerk in clerks]
        self.payers.append(Payer.seated(await seats.identify(world.store, web.caller.token)))

    async def wave(self):
        self.games = await stored.unfinished(
            self.world.store.pool, self.world.store, *(one.account_id for one in self.seats)
        )
        self.call = await self.hall.calls()
        self.draw = await self.world.owner.fetchval(
            "SELECT min(number) FROM holdem_draws JOIN rounds ON id = round_id WHERE state = 'open'"
        )
        kinds = [self.sell, self.choose, self.exchange, self.start, self.mark, *[self.show, self.lock_in] * 3]
        dealing = [self.buy_cards, self.exchange_cards]
        make = self.random.choice(kinds + dealing)
        if make in dealing:  # A seat's second command waits for the next batch, and would get later serials.
            return list(map(make, self.random.sample(self.seats, len(self.seats))))
        return [make(self.random.choice(self.seats)) for _ in range(self.random.randint(2, 7))]

    def game(self, seat):
        return self.games.get(seat.account_id) or SimpleNamespace(
            round=SimpleNamespace(id=10**6), serials=(1,), balls=()
        )

    def retry(self):
        return Retry("test", f"key {self.random.randrange(150)}", "test", b"x")

    def sell(self, _):
        hands, draws, first = (
            self.random.randint(1, 5),
            self.random.randint(1, 2),
            self.draw + self.random.randint(-1, 4),
        )
        return Sell(
            self.random.choice(self.payers), Slip(first, hands, draws, 200 * hands * draws)
        ), self.retry()

    def choose(self, seat):
        return choosing.Choose(seat, "one-line", 25, self.random.randint(1, 21)), None

    def exchange(self, seat):
        return choosing.Exchange(
            seat, self.game(seat).round.id, [self.random.choice(self.game(seat).serials)]
        ), None

    def start(self, seat):
        game = self.game(seat)
        return Start(
            seat, game.round.id, "one-line", 25 * len(game.serials), game.serials, self.random.randbytes(32)
        ), None

    def show(self, seat):
        game = self.game(seat)
        return play.CallBall(seat, game.round.id, len(game.balls) + self.random.choice((1, 1, 2))), None

    def lock_in(self, seat):
        return play.LockIn(seat, self.game(seat).round.id, len(self.game(seat).balls), None), None

    def mark(self, seat):
        return marks.Mark(
            seat, self.hall.game_id, self.random.randint(0, self.call), None, time.monotonic()
        ), None

    def buy_cards(self, seat):
        return sales.Buy(seat, self.next_game, self.random.choice((3, 3, 4)), 150), None

    def exchange_cards(self, seat):
        return sales.Exchange(seat, self.next_game, self.random.sample(range(1, 30), 8)), None


async def answer(store, command, retry):
    try:
        return comparable(to_jsonable_python(await run(store, command, retry)))
    except Refusal as refusal:
        return refusal.code


async def play_out(new_world, monkeypatch, seed, *, batched, new_node=None):
    """With `new_node`, each wave goes to one of two workers, neither of which may go by what it last knew."""
    for module in (steps, sealing):
        monkeypatch.setattr(module, "secrets", SimpleNamespace(token_bytes=Random(seed).randbytes))
    # On a busy machine, a mark that just follows a call would now and then be counted for the call before.
    monkeypatch.setattr(delays, "_DOUBT_SECONDS", 0)
    world, evening, answers = await new_world(bingo=True, at=EVENING), Evening(), []
    await evening.open(world, Random(seed))
    stores, chance = [world.store, (await new_node(world) if new_node else world).store], Random(seed)
    for number in range(WAVES):
        store = chance.choice(stores)
        wave = [answer(store, *one) for one in await evening.wave()]
        answers += await asyncio.gather(*wave) if batched else [await one for one in wave]
        if number % 4 == 0:
            await evening.hall.wait(3)
    books = await world.owner.fetch(
        """SELECT game, kind, account, count(*), sum(amount_cents) FROM ledger_transactions
           JOIN ledger_entries ON transaction_id = id GROUP BY 1, 2, 3 ORDER BY 1, 2, 3"""
    )
    commits = await world.owner.fetchval("SELECT count(DISTINCT xmin::text) FROM holdem_tickets")
    return answers, list(map(tuple, books)), commits


@pytest.mark.parametrize("seed", [1, 2, 3])
async def test_batches_and_workers_change_no_answer_and_no_cent(new_world, new_node, monkeypatch, seed):
    answers, books, commits = await play_out(new_world, monkeypatch, seed, batched=True, new_node=new_node)
    alone, books_alone, commits_alone = await play_out(new_world, monkeypatch, seed, batched=False)
    assert answers == alone and books == books_alone
    refusals = Counter(one for one in answers if isinstance(one, str))
    assert commits < commits_alone and len(refusals) >= 5 and refusals.total() < 0.7 * len(answers)
    assert {game for game, kind, *_ in books if kind == "stake"} == {"starship", "big", "holdem"}
