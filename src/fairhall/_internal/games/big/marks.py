"""Marks and claims (5b, 6). Nothing marks by itself."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from fairhall._internal.accounts import seats
from fairhall._internal.accounts.seats import Seat
from fairhall._internal.games.big import links, stored
from fairhall._internal.games.big.stored import HeldCard, Stored
from fairhall._internal.refusals import NotFound, Refusal
from fairhall._internal.rules.big import claims
from fairhall._internal.store import events
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader
from fairhall._internal.venues.devices import Device

_MARK = "UPDATE big_cards SET marked = $3 WHERE round_id = $1 AND serial = $2"
_NOTE = (
    "INSERT INTO big_moments (round_id, call, at, kind, account_id, marks) VALUES ($1, $2, $3, $4, $5, $6)"
)
_CLAIM = "INSERT INTO big_claims VALUES ($1, $2, $3, $4) ON CONFLICT (round_id, call, serial) DO UPDATE SET marked = $4"


@dataclass(frozen=True)
class Marked:
    call: int
    """The call that the marks counted for."""
    marked: dict[int, list[int]]
    claimed: list[int]


@dataclass(frozen=True)
class Marking:
    """With no numbers, all that had been called by the call that the player had seen, on all their cards."""

    seat: Seat
    game_id: int
    seen: int
    numbers: Mapping[int, Collection[int]] | None


class _NeedsToWait(Refusal):
    def __init__(self) -> None:
        super().__init__("needs-to-wait", "This game is busy.")


async def mark(store: Store, asked: Marking) -> Marked:
    """It claims every open pattern that those cards then cover, so it is the Bingo button too.

    All halls' marks share a transaction that waits for no game. One that would have to wait goes to its game's own
    queue, so a hall that is held up makes no other hall's marks late.
    """
    owner = asked.seat.account_id
    try:
        return await store.batcher(_mark_at_once).submit(asked, owner=owner)
    except _NeedsToWait:
        queue = asked.seat.venue.id, asked.game_id
        return await store.batcher(_mark_in_turn).submit(asked, queue=queue, owner=owner)


async def _mark_at_once(store: Store, batch: Sequence[Marking]) -> list[Marked | Refusal]:
    async with store.transaction() as tx:
        seated = await seats.lock_all(tx, [asked.seat for asked in batch])
        now, free = await one(
            tx,
            """SELECT steady_clock(), free FROM (
                   SELECT array_agg(id) FROM unnest($1::bigint[]) id WHERE pg_try_advisory_xact_lock_shared(id)
               ) locked (free)""",
            {asked.game_id for asked in batch},
        )
        # Saying that a hall has been heard takes its game's row, which may mean a wait too.
        games = await stored.select(tx, store, "round_id = ANY ($1) AND heard AND state = 'playing'", free)
        return await _accept(tx, batch, seated, games, now)


async def _mark_in_turn(store: Store, batch: Sequence[Marking]) -> list[Marked | Refusal]:
    hall_id, game_id = batch[0].seat.venue.id, batch[0].game_id
    async with store.transaction() as tx:
        seated = await seats.lock_all(tx, [asked.seat for asked in batch])
        now = await tx.fetchval("SELECT steady_clock() FROM pg_advisory_xact_lock_shared($1)", game_id)
        return await _accept(tx, batch, seated, [await stored.load(tx, store, hall_id, game_id)], now)


async def _accept(
    tx: Tx, batch: Sequence[Marking], seated: seats.LockedSeats, locked: list[Stored], now: datetime
) -> list[Marked | Refusal]:
    games, marked = {(game.hall_id, game.id): game for game in locked}, Batch("mark", now)
    cards = await stored.holdings(tx, [(asked.game_id, asked.seat.account_id) for asked in batch])
    unheard: set[int] = set()

    async def accept(asked: Marking) -> Marked:
        account = seated.account(asked.seat)
        if (game := games.get((account.venue.id, asked.game_id))) is None:
            raise _NeedsToWait
        held = cards[account.id]
        if held and game.state in ("finished", "void"):
            await _keep_late(tx, game, account.id, now)
        require_in_play(game)
        wanted = _checked(held, game.balls[: asked.seen], asked.numbers)
        if not game.heard:
            unheard.add(game.hall_id)
        return marked.add(game, held, wanted)

    results = await each(batch, accept)
    for hall_id in unheard:
        await _note_heard(tx, hall_id)
    await marked.save(tx)
    return results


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


async def _keep_late(tx: Tx, game: Stored, account_id: int, now: datetime) -> None:
    """The first mark that comes after the end counts for nothing, but a dispute will want its time."""
    await tx.execute(
        """INSERT INTO big_moments (round_id, account_id, call, at, kind) SELECT $1, $2, $3, $4, 'late'
           WHERE NOT EXISTS (SELECT FROM big_moments WHERE round_id = $1 AND account_id = $2 AND kind = 'late')""",
        game.id,
        account_id,
        len(game.balls),
        now,
    )


async def heard(store: Store, terminal: Device) -> None:
    """A terminal is in touch, so the hall is receiving its game (10a)."""
    await store.batcher(_hear_all).submit(terminal, queue=terminal.venue.id)


async def _hear_all(store: Store, terminals: Sequence[Device]) -> list[None]:
    hall_id = terminals[0].venue.id
    await links.heard(store.pool, hall_id, [terminal.id for terminal in terminals])
    await _note_heard(store.pool, hall_id)
    return [None] * len(terminals)


async def _note_heard(db: Reader, hall_id: int) -> None:
    await db.execute(
        "UPDATE big_games SET heard = true WHERE hall_id = $1 AND state = 'playing' AND NOT heard", hall_id
    )


def require_in_play(game: Stored) -> None:
    if game.state != "playing":
        state = "has not started" if game.state == "selling" else "is over"
        raise Refusal("not-in-play", f"Game {game.number} {state}.")


def with_marks(held: list[HeldCard], wanted: Mapping[int, Collection[int]]) -> list[HeldCard]:
    return [
        HeldCard(c.serial, c.account_id, c.numbers, c.marked | set(c.numbers).intersection(wanted[c.serial]))
        for c in held
        if c.serial in wanted
    ]


def claiming(game: Stored, cards: list[HeldCard]) -> list[HeldCard]:
    return [
        card
        for card in cards
        if any(claims.covers(pattern, card.numbers, card.marked) for pattern in game.open_patterns)
    ]


class Batch:
    """The marks of one transaction, gathered in memory and written together."""

    def __init__(self, kind: str, at: datetime) -> None:
        self._kind, self._at = kind, at
        self._cards: list[tuple[int, int, list[int]]] = []
        self._moments: list[tuple[object, ...]] = []
        self._claims: list[tuple[int, int, int, list[int]]] = []
        self._claimed_in: set[tuple[int, int, int]] = set()

    def add(self, game: Stored, held: list[HeldCard], wanted: Mapping[int, Collection[int]]) -> Marked:
        """`held` is all of one account's cards."""
        before, after = {card.serial: card.marked for card in held}, with_marks(held, wanted)
        marked, call = {card.serial: sorted(card.marked) for card in after}, len(game.balls)
        new = {c.serial: sorted(c.marked - before[c.serial]) for c in after if c.marked != before[c.serial]}
        winners = [card.serial for card in claiming(game, after)]
        self._cards += [(game.id, serial, marked[serial]) for serial in new]
        if new or winners:
            self._moments.append((game.id, call, self._at, self._kind, held[0].account_id, new))
        if winners:
            self._claims += [(game.id, call, serial, marked[serial]) for serial in winners]
            self._claimed_in.add((game.hall_id, game.id, call))
        return Marked(call, marked, winners)

    async def save(self, tx: Tx) -> None:
        for statement, rows in ((_MARK, self._cards), (_NOTE, self._moments), (_CLAIM, self._claims)):
            if rows:
                await tx.executemany(statement, rows)
        for hall_id, game_id, call in sorted(self._claimed_in):
            await events.announce(
                tx, events.stream("venue", hall_id), "big-claim", round_id=game_id, call=call
            )
