"""Marks and claims (5b, 6). Nothing marks by itself."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from fairhall._internal.accounts import seats
from fairhall._internal.accounts.seats import Seat
from fairhall._internal.games.big import stored
from fairhall._internal.games.big.stored import HeldCard, Stored
from fairhall._internal.refusals import NotFound, Refusal
from fairhall._internal.rules.big import claims
from fairhall._internal.store import events
from fairhall._internal.store.batching import each
from fairhall._internal.store.database import Reader, Store, Tx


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


async def mark(store: Store, asked: Marking) -> Marked:
    """It claims every open pattern that those cards then cover, so it is the Bingo button too."""
    # Each game has a queue of its own, so that a hall which is held up makes no other hall's marks late.
    queue = asked.seat.venue.id, asked.game_id
    return await store.batcher(_mark_all).submit(asked, queue=queue, owner=asked.seat.account_id)


async def _mark_all(store: Store, batch: Sequence[Marking]) -> list[Marked | Refusal]:
    hall_id, game_id = batch[0].seat.venue.id, batch[0].game_id
    async with store.transaction() as tx:
        seated = await seats.lock_all(tx, [asked.seat for asked in batch])
        now = await tx.fetchval("SELECT clock() FROM pg_advisory_xact_lock_shared($1)", game_id)
        game = await stored.load(tx, store, hall_id, game_id)
        cards = await stored.cards(tx, game_id, *(asked.seat.account_id for asked in batch))
        marked = Batch(game, "mark", now)

        async def accept(asked: Marking) -> Marked:
            account = seated.account(asked.seat)
            held = [card for card in cards if card.account_id == account.id]
            if held and game.state in ("finished", "void"):
                await _keep_late(tx, game, account.id, now)
            require_in_play(game)
            return marked.add(held, _checked(held, game.balls[: asked.seen], asked.numbers))

        results = await each(batch, accept)
        if not game.heard and any(isinstance(result, Marked) for result in results):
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


async def heard(store: Store, hall_id: int) -> None:
    """A terminal is in touch, so the hall is receiving its game (10a)."""
    await store.batcher(_hear_all).submit(hall_id, queue=hall_id)


async def _hear_all(store: Store, hall_ids: Sequence[int]) -> list[None]:
    await _note_heard(store.pool, hall_ids[0])
    return [None] * len(hall_ids)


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
    patterns = claims.open_patterns(game.terms, game.closed, len(game.balls)).values()
    return [
        card
        for card in cards
        if any(claims.covers(pattern, card.numbers, card.marked) for pattern in patterns)
    ]


class Batch:
    """The marks of one transaction, gathered in memory and written together."""

    def __init__(self, game: Stored, kind: str, at: datetime) -> None:
        self._game, self._kind, self._at = game, kind, at
        self._changed: list[HeldCard] = []
        self._claimed: list[HeldCard] = []
        self._moments: list[tuple[int, dict[int, list[int]]]] = []

    def add(self, held: list[HeldCard], wanted: Mapping[int, Collection[int]]) -> Marked:
        """`held` is all of one account's cards."""
        before, after = {card.serial: card.marked for card in held}, with_marks(held, wanted)
        changed = [card for card in after if card.marked != before[card.serial]]
        winners = claiming(self._game, after)
        if changed or winners:
            new = {card.serial: sorted(card.marked - before[card.serial]) for card in changed}
            self._moments.append((held[0].account_id, new))
        self._changed += changed
        self._claimed += winners
        by_card = {card.serial: sorted(card.marked) for card in after}
        return Marked(len(self._game.balls), by_card, [card.serial for card in winners])

    async def save(self, tx: Tx) -> None:
        game, call = self._game, len(self._game.balls)
        if self._changed:
            await tx.executemany(
                "UPDATE big_cards SET marked = $3 WHERE round_id = $1 AND serial = $2",
                [(game.id, card.serial, sorted(card.marked)) for card in self._changed],
            )
        if self._moments:
            await tx.executemany(
                "INSERT INTO big_moments (round_id, call, at, kind, account_id, marks) VALUES ($1, $2, $3, $4, $5, $6)",
                [(game.id, call, self._at, self._kind, *moment) for moment in self._moments],
            )
        if self._claimed:
            await tx.executemany(
                """INSERT INTO big_claims VALUES ($1, $2, $3, $4)
                   ON CONFLICT (round_id, call, serial) DO UPDATE SET marked = $4""",
                [(game.id, call, card.serial, sorted(card.marked)) for card in self._claimed],
            )
            await events.announce(
                tx, events.stream("venue", game.hall_id), "big-claim", round_id=game.id, call=call
            )
