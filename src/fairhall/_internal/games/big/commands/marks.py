"""Marks and claims (5b, 6). Nothing marks by itself."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Self
from weakref import WeakKeyDictionary

from fairhall._internal.accounts.seats import seats
from fairhall._internal.accounts.seats.seats import Seat
from fairhall._internal.games.big import stored, terminal_presence
from fairhall._internal.games.big.commands import delayed_payments, delays
from fairhall._internal.games.big.commands.delays import Arrival
from fairhall._internal.games.big.rules import claims
from fairhall._internal.games.big.stored import JOB, NAME, UNSTARTED, HeldCard, Stored
from fairhall._internal.refusals import NotFound, Refusal
from fairhall._internal.rounds import scheduler
from fairhall._internal.store import alerts, events, locks, pipeline
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock, LockKind
from fairhall._internal.store.pipeline import BatchCommand, Command, Loader, Plan, run
from fairhall._internal.store.sql import BulkWrite, Query, Write, array_text
from fairhall._internal.venues.devices import Device

_MARK = BulkWrite[int, int, str](
    """UPDATE big_cards c SET marked = new.marked::int2[]
       FROM unnest($1::bigint[], $2::int[], $3::text[]) new (round_id, serial, marked)
       WHERE (c.round_id, c.serial) = (new.round_id, new.serial)"""
)
_NOTE = BulkWrite[dict[str, object]](
    """INSERT INTO big_moments (round_id, call, at, kind, account_id, marks) SELECT * FROM jsonb_to_recordset($1)
       AS (round_id bigint, call int2, at timestamptz, kind text, account_id bigint, marks jsonb)"""
)
_CLAIM = Write[int, int, int, list[int]](
    """INSERT INTO big_claims AS c (round_id, call, serial, marked) VALUES ($1, $2, $3, $4)
       ON CONFLICT (round_id, call, serial) DO UPDATE
       SET marked = ARRAY(SELECT DISTINCT unnest(c.marked || excluded.marked) ORDER BY 1)"""
)
_NOTE_HEARD = BulkWrite[int](
    """UPDATE big_games SET heard = true WHERE round_id = ANY (ARRAY(
           SELECT round_id FROM big_games WHERE hall_id = ANY ($1) AND state = 'playing' AND NOT heard
           ORDER BY hall_id FOR NO KEY UPDATE
       ))"""
)
# The first mark that comes after the end counts for nothing, but a dispute will want its time.
_NOTE_LATE = Write[int, int, int, datetime](
    """INSERT INTO big_moments (round_id, account_id, call, at, kind) SELECT $1, $2, $3, $4, 'late'
       WHERE NOT EXISTS (SELECT FROM big_moments WHERE round_id = $1 AND account_id = $2 AND kind = 'late')"""
)
_NOTE_DELAYED = Write[int](
    "UPDATE big_games SET has_delayed_claim = true WHERE round_id = $1 AND NOT has_delayed_claim"
)
# A repeat of the request adds nothing to the replay.
_NOTE_DELAY = Write[int, int, int, datetime, str](
    """INSERT INTO big_moments (round_id, account_id, call, at, kind) SELECT $1, $2, $3, $4, $5
       WHERE NOT EXISTS (
           SELECT FROM big_moments WHERE round_id = $1 AND account_id = $2 AND call = $3::int2 AND kind = $5
       )"""
)
_OWN_CONNECTIONS = 3
_LET_THROUGH_SECONDS = 1
_under_way: dict[int, set[asyncio.Future[None]]] = {}
"""By game, the marks that this node has received and not yet recorded."""
_lanes: WeakKeyDictionary[Store, Store] = WeakKeyDictionary()


@dataclass(frozen=True)
class Marked:
    call: int
    """The call that the marks counted for."""
    marked: dict[int, list[int]]
    claimed: list[int]


class _Marking(NamedTuple):
    games: dict[int, Stored]
    cards: defaultdict[int, list[HeldCard]]
    """By account."""
    on_arrival: dict[int, Stored]
    """By account, the game as it stood when a mark arrived, where it has moved on since."""
    cards_on_arrival: dict[int, list[HeldCard]]


@dataclass(frozen=True)
class Mark(BatchCommand[_Marking, Marked]):
    """It claims every open pattern that those cards then cover, so it is the Bingo button too.

    With no numbers, it marks all that had been called by the call that the player had seen, on all their cards.
    It locks nothing but its own game and cards, so nothing that holds an account or another hall can make it late.
    """

    seat: Seat
    game_id: int
    seen: int
    numbers: Mapping[int, Collection[int]] | None
    arrived: float
    """When it reached this node, by `time.monotonic`."""

    def locks(self) -> list[Lock]:
        return [
            locks.shared(LockKind.ROUND, self.game_id),
            locks.exclusive(LockKind.CARDS, self.seat.account_id),
        ]

    def subject(self) -> int:
        return self.seat.account_id

    @classmethod
    async def load_all(cls, tx: Loader, batch: Sequence[Self]) -> _Marking:
        found, cards = await tx.together(
            stored.read(tx, tx.store, stored.BY_IDS({mark.game_id for mark in batch})),
            stored.holdings(tx, [(mark.game_id, mark.seat.account_id) for mark in batch]),
        )
        games = {game.id: game for game in found}
        arrivals = {
            mark.seat.account_id: Arrival(game, mark.seen, mark.arrived)
            for mark in batch
            if (game := games.get(mark.game_id))
            and (mark.seen < len(game.balls) or game.over_at or game.state == "void")
        }
        then = await delays.games_on_arrival(tx, arrivals)
        return _Marking(games, cards, then, await delays.cards_on_arrival(tx, then, cards))

    def decide(self, marking: _Marking, plan: Plan) -> Marked | Refusal:
        account_id = self.seat.account_id
        game, held = marking.games.get(self.game_id), marking.cards[account_id]
        if game is None or game.hall_id != self.seat.venue.id:
            raise stored.unknown(self.game_id)
        then = marking.on_arrival.get(account_id, game)
        held_then = marking.cards_on_arrival.get(account_id)
        if then is game:  # A delayed mark says nothing of whether the player is still there.
            seats.note_activity(plan, self.seat.token_digest)
        if held and game.state not in UNSTARTED and (then.state != "playing" or then.over_at):
            plan.write(_NOTE_LATE(game.id, account_id, len(game.balls), plan.now))
            return _not_in_play(game)
        require_in_play(then)
        wanted = _checked(held, then.balls[: self.seen], self.numbers)
        if game.state == "void":
            if claiming(then, with_marks(held_then or held, wanted)):
                self._note_voided(plan, then)
            return _not_in_play(game)
        is_settled = game.state == "finished"
        if not (game.heard or is_settled):
            plan.write(_NOTE_HEARD(game.hall_id))
        marked = record(plan, "mark", then, held, wanted, held_then=held_then)
        if marked.claimed and not is_settled:
            scheduler.hasten_if_free(plan, NAME, JOB, game.hall_id)  # It tells the hall who has won.
        if marked.claimed and (is_settled or marked.call < len(game.balls)):
            kind = "passed-over" if is_settled else "delayed"
            plan.write(_NOTE_DELAYED(game.id))
            plan.write(_NOTE_DELAY(game.id, account_id, marked.call, plan.now, kind))
        return marked

    def _note_voided(self, plan: Plan, then: Stored) -> None:
        """A void game pays no prize (10a). But whoever voided it could not see this claim, so someone must look."""
        account_id, call = self.seat.account_id, len(then.balls)
        plan.write(_NOTE_DELAY(then.id, account_id, call, plan.now, "passed-over"))
        sentence = (
            f"In BIG Bingo game {then.number} at {self.seat.venue.name}, a claim by account {self.seat.account_number} "
            f"reached the server during call {call}, and the game was voided before the server could record it. "
            "Every card was refunded, and no prize was paid."
        )
        alerts.raise_alert(plan, delayed_payments.ALERT, f"{then.id} {account_id}", sentence)


def lane(store: Store) -> Store:
    """Marks have connections and queues of their own, so that no other request can make one wait."""
    if store not in _lanes:
        pool = store.pool
        own = _lanes[store] = store.lane("marks", _OWN_CONNECTIONS, pool.wait_seconds, pool.limits)
        own.pool.waiting_room = pool.waiting_room or pool
    return _lanes[store]


async def mark(store: Store, asked: Mark) -> Marked:
    recorded: asyncio.Future[None] = asyncio.get_running_loop().create_future()
    _under_way.setdefault(asked.game_id, set()).add(recorded)
    try:
        marked = await run(lane(store), asked)
    finally:
        recorded.set_result(None)
        _under_way[asked.game_id].remove(recorded)
        if not _under_way[asked.game_id]:
            del _under_way[asked.game_id]
    if marked.claimed:
        scheduler.look_now()
    return marked


async def let_through(game_id: int) -> None:
    """Before a window closes, give the marks that this node already has for the game a moment to be recorded."""
    if game_id in _under_way:
        await asyncio.wait(_under_way[game_id], timeout=_LET_THROUGH_SECONDS)


async def heard(store: Store, terminal: Device) -> None:
    """A terminal is in touch, so the hall is receiving its game (10a)."""
    if await store.batcher(_hear_all).submit(terminal):
        # This may wait for the game's row, so each hall has a queue of its own.
        await store.batcher(_hear_hall).submit(terminal.venue.id, queue=terminal.venue.id)


_UNHEARD = Query[int, Collection[int]](
    "SELECT hall_id FROM big_games WHERE hall_id = ANY ($1) AND state = 'playing' AND NOT heard"
)


@dataclass(frozen=True)
class _Hear(Command[list[int], list[bool]]):
    """For the terminals of all halls at once. It answers whether each is the first that its hall has heard from."""

    terminals: Sequence[Device]

    async def load(self, tx: Loader) -> list[int]:
        return await tx.all(_UNHEARD({terminal.venue.id for terminal in self.terminals}))

    def decide(self, unheard: list[int], plan: Plan) -> list[bool]:
        terminal_presence.heard(plan, [terminal.id for terminal in self.terminals])
        return [terminal.venue.id in unheard for terminal in self.terminals]


async def _hear_all(store: Store, terminals: Sequence[Device]) -> list[bool]:
    return await run(store, _Hear(terminals))


async def _hear_hall(store: Store, hall_ids: Sequence[int]) -> list[None]:
    await pipeline.write(store, lambda plan: plan.write(_NOTE_HEARD(hall_ids[0])))
    return [None] * len(hall_ids)


def require_in_play(game: Stored) -> None:
    if game.state != "playing" or game.over_at:
        raise _not_in_play(game)


def _not_in_play(game: Stored) -> Refusal:
    return Refusal(
        "not-in-play", f"Game {game.number} {'has not started' if game.state in UNSTARTED else 'is over'}."
    )


def with_marks(held: list[HeldCard], wanted: Mapping[int, Collection[int]]) -> list[HeldCard]:
    return [
        card._replace(marked=card.marked | set(card.numbers).intersection(wanted[card.serial]))
        for card in held
        if card.serial in wanted
    ]


def record(
    plan: Plan,
    kind: str,
    game: Stored,
    held: list[HeldCard],
    wanted: Mapping[int, Collection[int]],
    *,
    held_then: list[HeldCard] | None = None,
) -> Marked:
    """`held` is all of one account's cards. A delayed mark is judged by `game` and `held_then` as it found them."""
    before, after = {card.serial: card.marked for card in held}, with_marks(held, wanted)
    marked, call = {card.serial: sorted(card.marked) for card in after}, len(game.balls)
    new = {c.serial: sorted(c.marked - before[c.serial]) for c in after if c.marked != before[c.serial]}
    winners = claiming(game, with_marks(held_then, wanted) if held_then else after)
    for serial in new:
        plan.write(_MARK(game.id, serial, array_text(marked[serial])))
    if new or winners:
        moment = {
            "round_id": game.id,
            "call": call,
            "at": plan.now,
            "kind": kind,
            "account_id": held[0].account_id,
        }
        plan.write(_NOTE({**moment, "marks": new}))
    is_recorded = game.header is not None  # Its signed record can take no more claims.
    for card in winners:
        if is_recorded:
            delayed_payments.add(plan, game.id, call, card)
        else:
            plan.write(_CLAIM(game.id, call, card.serial, sorted(card.marked)))
    if winners and not is_recorded:
        events.announce(plan, events.stream("venue", game.hall_id), "big-claim", round_id=game.id, call=call)
    return Marked(call, marked, [card.serial for card in winners])


def _checked(
    held: list[HeldCard], called: Collection[int], numbers: Mapping[int, Collection[int]] | None
) -> Mapping[int, Collection[int]]:
    if not held or not (numbers or {}).keys() <= {card.serial for card in held}:
        raise NotFound("unknown-card", "That is not your card in this game.")
    if numbers is None:
        return {card.serial: called for card in held}
    for card in held:
        for number in numbers.get(card.serial, ()):
            if number not in called or number not in card.numbers:
                raise Refusal("not-called", f"{number} has not been called for this card.")
    return numbers


def claiming(game: Stored, cards: list[HeldCard]) -> list[HeldCard]:
    """Those that cover an open pattern."""
    return [
        card
        for card in cards
        if any(claims.covers(pattern, card.numbers, card.marked) for pattern in game.open_patterns)
    ]
