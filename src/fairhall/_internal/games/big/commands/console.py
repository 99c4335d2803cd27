"""What a caller does, and what an administrator sets."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

from fairhall._internal.games.big import halls, stored, terminal_presence
from fairhall._internal.games.big.commands import engine, marks, opening, sessions, voiding, windows
from fairhall._internal.games.big.halls import Hall, Programme
from fairhall._internal.games.big.stored import JOB, NAME, HeldCard, Stored
from fairhall._internal.games.big.terminal_presence import Link
from fairhall._internal.refusals import Malformed, NotFound, Refusal
from fairhall._internal.rounds import scheduler
from fairhall._internal.staff import second_person
from fairhall._internal.staff.members import Staff
from fairhall._internal.staff.proposals import Request
from fairhall._internal.staff.second_person import Offered, Pair
from fairhall._internal.staff.seconders import Seconders
from fairhall._internal.store import events, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Composite, Loader, Plan, ReadBack, Step, run
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write
from fairhall._internal.venues import offers

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Entrant:
    account_number: str
    terminal: str | None
    cards: int
    serials: list[int]
    link: Link
    """Whether their terminal answered the last call that has ended."""
    missed_calls: list[int]
    """The calls that their terminal did not answer."""


@dataclass(frozen=True)
class _InCharge(Composite[Answer]):
    """It takes the place of the hall's job, which then looks again at once."""

    member: Staff

    @property
    def hall_id(self) -> int:
        return self.member.workplace.id

    def locks(self) -> list[Lock]:
        return [scheduler.lock(NAME, JOB, self.hall_id)]

    def decide(self, step: Step[Answer | ReadBack[Answer]], plan: Plan) -> Answer | ReadBack[Answer]:
        scheduler.hasten(plan, NAME, JOB, self.hall_id)
        return step(plan)

    async def _lock_in_play(self, tx: Loader, game_id: int) -> Stored:
        await tx.lock([stored.lock(game_id)])
        game = await stored.load(tx, tx.store, self.hall_id, game_id)
        marks.require_in_play(game)
        return game


async def carry_out(store: Store, command: Command[Any, Answer]) -> Answer:
    """The command has hastened the hall's job, which tells the screens."""
    answer = await run(store, command)
    scheduler.look_now()
    return answer


class OpenSales(_InCharge[object]):
    async def load(self, tx: Loader) -> Step[object]:
        await offers.require_open(tx, NAME, self.member.workplace, tx.now)
        if "selling" in await stored.unfinished(tx, tx.store, self.hall_id):
            return lambda _: None
        return await opening.open_sales(tx, await halls.get(tx, self.hall_id), self.member.actor)


@dataclass(frozen=True)
class Start(_InCharge[object]):
    game_id: int

    async def load(self, tx: Loader) -> Step[object]:
        await offers.require_open(tx, NAME, self.member.workplace, tx.now)
        playing = (await stored.unfinished(tx, tx.store, self.hall_id)).get("playing")
        if playing is None:
            return await engine.start(tx, await halls.get(tx, self.hall_id), self.game_id)
        if playing.id != self.game_id:
            raise Refusal("game-in-play", f"Game {playing.number} is still being called.")
        return lambda _: None


@dataclass(frozen=True)
class EndSession(_InCharge[object]):
    """A session that has ended already is left as it is."""

    session_id: int

    async def load(self, tx: Loader) -> Step[object]:
        hall = await halls.get(tx, self.hall_id)
        if hall.session is None or hall.session.id != self.session_id:
            return lambda _: None
        if playing := (await stored.unfinished(tx, tx.store, self.hall_id)).get("playing"):
            raise Refusal("game-in-play", f"Game {playing.number} is still being called.")
        return await sessions.end(tx, hall, hall.session, self.member.actor)


_SET_PACE = Write[int, float]("UPDATE big_games SET call_seconds = $2 WHERE round_id = $1")
_SET_HELD = Write[int, bool]("UPDATE big_games SET held = $2 WHERE round_id = $1")


@dataclass(frozen=True)
class SetPace(_InCharge[None]):
    """From the next call. The window that is open keeps its length."""

    game_id: int
    seconds: float

    async def load(self, tx: Loader) -> Step[None]:
        return partial(self._set, await self._lock_in_play(tx, self.game_id))

    def _set(self, game: Stored, plan: Plan) -> None:
        plan.write(_SET_PACE(game.id, self.seconds))
        stored.note(plan, game, "pace")


@dataclass(frozen=True)
class Hold(_InCharge[None]):
    """The call's window stays open through a hold, and starts afresh after it."""

    game_id: int
    held: bool

    async def load(self, tx: Loader) -> Step[None]:
        return partial(self._set, await self._lock_in_play(tx, self.game_id))

    def _set(self, game: Stored, plan: Plan) -> None:
        if self.held == game.held:
            return
        plan.write(_SET_HELD(game.id, self.held))
        if self.held or game.lost_at:  # An outage restarts the window itself, when it is over.
            stored.note(plan, game, "hold" if self.held else "resume")
        else:
            windows.restart(plan, game, "resume")


_ACCOUNT_ID = Query[int, str]("SELECT id FROM accounts WHERE number = $1")


@dataclass(frozen=True)
class SpokenClaim(_InCharge[list[int]]):
    """All the account's cards are checked against the balls called (10b). A false claim changes nothing (9c)."""

    game_id: int
    account_number: str

    async def load(self, tx: Loader) -> Step[list[int]]:
        game = await self._lock_in_play(tx, self.game_id)
        account_id = await tx.first(_ACCOUNT_ID(self.account_number))
        return partial(self._check, game, await stored.cards(tx, game.id, account_id) if account_id else [])

    def _check(self, game: Stored, held: list[HeldCard], plan: Plan) -> list[int]:
        if not game.held:
            raise Refusal("not-held", "Hold the game before entering a spoken claim.")
        if not held:
            raise NotFound("unknown-card", "That account has no cards in this game.")
        account_id = held[0].account_id
        winners = marks.claiming(game, marks.with_marks(held, {card.serial: game.balls for card in held}))
        trail.record(
            plan, "spoken-claim", self.member.actor, game.hall_id, account_id=account_id, valid=bool(winners)
        )
        if winners:
            marks.record(plan, "spoken", game, held, {card.serial: game.balls for card in winners})
            events.account_changed(plan, account_id)
        else:
            plan.write(stored.ADD_MOMENT(game.id, len(game.balls), plan.now, "false-claim", account_id, None))
        return [card.serial for card in winners]


async def void(store: Store, first: Staff, game_id: int, reason: str, offered: Offered) -> None:
    """It takes a supervisor, and after any win a second person as well."""
    first.require_confirmed()
    await carry_out(store, _Void(first, game_id, reason, await second_person.pair(store, first, offered)))


@dataclass(frozen=True)
class _Void(_InCharge[object]):
    game_id: int
    reason: str
    pair: Pair

    def locks(self) -> list[Lock]:
        return [*super().locks(), *self.pair.locks()]

    async def load(self, tx: Loader) -> Step[object]:
        await tx.lock([stored.lock(self.game_id)])
        game = await stored.load(tx, tx.store, self.hall_id, self.game_id)
        playing = (await stored.unfinished(tx, tx.store, self.hall_id)).get("playing")
        if game.state not in ("selling", "playing") or (playing and playing.id != game.id):
            raise Refusal("not-in-play", f"Game {game.number} is not the hall's present game.")
        decision = await stored.decision(tx, game)
        if decision.ended_on:
            raise Refusal("game-won", "A claim has ended this game, so it will be settled.")
        await self.pair.require_unused(tx)
        second, is_senior = self.pair.second, self.member.is_senior
        refund = await voiding.void(
            tx, game, self.member.actor, self.reason, second.actor if second else None
        )

        def decide(plan: Plan) -> object:
            if decision.wins or second or not is_senior:
                request = Request("void-game", f"game {game.number} of BIG Bingo", self.reason)
                self.pair.require(
                    plan, request, Seconders("colleague" if is_senior else "senior", self.hall_id)
                )
            return refund(plan)

        return decide


_CLEAR_START = Write[int]("UPDATE big_games SET starts_at = NULL WHERE hall_id = $1 AND state = 'selling'")


@dataclass(frozen=True)
class SetProgramme(Command[Hall, None]):
    actor: str
    hall_id: int
    programme: Programme

    def locks(self) -> list[Lock]:
        return [scheduler.lock(NAME, JOB, self.hall_id)]

    async def load(self, tx: Loader) -> Hall:
        return await halls.get(tx, self.hall_id)

    def decide(self, hall: Hall, plan: Plan) -> None:
        if self.programme.break_seconds and self.programme.start_times:
            raise Malformed("programme", "Give a break between games or start times, not both.")
        halls.set_programme(plan, self.hall_id, self.programme)
        plan.write(_CLEAR_START(self.hall_id))
        scheduler.hasten(plan, NAME, JOB, self.hall_id)
        old, new = (halls.PROGRAMME.dump_python(one, mode="json") for one in (hall.programme, self.programme))
        trail.record(plan, "programme-changed", self.actor, self.hall_id, old=old, new=new)
        events.announce(plan, events.stream("venue", self.hall_id), "big-programme")


class _Player(NamedTuple):
    id: int
    number: str
    terminal: str | None
    serials: list[int]


_PLAYERS = Query[_Player, int](
    """SELECT a.id, a.number, d.name AS terminal, array_agg(serial ORDER BY serial) AS serials
       FROM big_cards c JOIN accounts a ON a.id = c.account_id
       LEFT JOIN seats s ON s.account_id = a.id LEFT JOIN devices d ON d.id = s.device_id
       WHERE c.round_id = $1 GROUP BY 1, 2, 3 ORDER BY 3, 2"""
)


async def entrants(db: Reader, store: Store, hall_id: int, game_id: int) -> list[Entrant]:
    gaps, found = await terminal_presence.gaps(db, await stored.load(db, store, hall_id, game_id)), []
    for account_id, number, terminal, serials in await db.all(_PLAYERS(game_id)):
        theirs = gaps[account_id]
        link: Link = theirs[-1].why if theirs and theirs[-1].is_open else "in-touch"
        missed = [call for gap in theirs for call in range(gap.first_call, gap.last_call + 1)]
        found.append(Entrant(number, terminal, len(serials), serials, link, missed))
    return found
