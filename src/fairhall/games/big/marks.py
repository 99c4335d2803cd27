"""Marks and claims (5b, 6). Nothing marks by itself."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from fairhall.accounts import seats
from fairhall.accounts.seats import Seat
from fairhall.games.big import stored
from fairhall.games.big.stored import HeldCard, Stored
from fairhall.refusals import NotFound, Refusal
from fairhall.rules.big import claims
from fairhall.store import clock, events
from fairhall.store.database import Reader, Store, Tx


@dataclass(frozen=True)
class Marked:
    call: int
    """The call that the marks counted for."""
    marked: dict[int, list[int]]
    claimed: list[int]


async def mark(
    store: Store, seat: Seat, game_id: int, seen: int, numbers: Mapping[int, Collection[int]] | None
) -> Marked:
    """With no numbers, all that had been called by the call that the player had seen, on all their cards.

    Either way it claims every open pattern that those cards then cover, so it is the Bingo button too.
    """
    async with store.transaction() as tx:
        account = await seats.lock(tx, seat)
        await tx.execute("SELECT pg_advisory_xact_lock_shared($1)", game_id)
        game = await stored.load(tx, store, seat.venue.id, game_id)
        held, now = await stored.cards(tx, game_id, account.id), await clock.now(tx)
        if game.state == "playing":
            return await apply(tx, game, held, _checked(held, game.balls[:seen], numbers), "mark", now)
        if held and game.state != "selling":
            await _keep_late(tx, game, account.id, now)
    raise _not_in_play(game)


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


async def heard(db: Reader, hall_id: int) -> None:
    """A terminal is in touch, so the hall is receiving its game (10a)."""
    await db.execute(
        "UPDATE big_games SET heard = true WHERE hall_id = $1 AND state = 'playing' AND NOT heard", hall_id
    )


def require_in_play(game: Stored) -> None:
    if game.state != "playing":
        raise _not_in_play(game)


def _not_in_play(game: Stored) -> Refusal:
    return Refusal(
        "not-in-play", f"Game {game.number} {'has not started' if game.state == 'selling' else 'is over'}."
    )


def with_marks(held: list[HeldCard], wanted: Mapping[int, Collection[int]]) -> list[HeldCard]:
    return [
        replace(c, marked=c.marked | (set(c.numbers) & set(wanted[c.serial])))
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


async def apply(
    tx: Tx, game: Stored, held: list[HeldCard], wanted: Mapping[int, Collection[int]], kind: str, at: datetime
) -> Marked:
    call, before = len(game.balls), {card.serial: card.marked for card in held}
    after = with_marks(held, wanted)
    new = {
        card.serial: sorted(card.marked - before[card.serial])
        for card in after
        if card.marked != before[card.serial]
    }
    winners = claiming(game, after)
    await tx.executemany(
        "UPDATE big_cards SET marked = $3 WHERE round_id = $1 AND serial = $2",
        [(game.id, card.serial, sorted(card.marked)) for card in after if card.serial in new],
    )
    if new or winners:
        await tx.execute(
            "INSERT INTO big_moments (round_id, call, at, kind, account_id, marks) VALUES ($1, $2, $3, $4, $5, $6)",
            game.id,
            call,
            at,
            kind,
            held[0].account_id,
            new,
        )
    if not game.heard and kind == "mark":
        await heard(tx, game.hall_id)
    if winners:
        await tx.executemany(
            """INSERT INTO big_claims VALUES ($1, $2, $3, $4)
               ON CONFLICT (round_id, call, serial) DO UPDATE SET marked = $4""",
            [(game.id, call, card.serial, sorted(card.marked)) for card in winners],
        )
        await events.announce(tx, f"venue:{game.hall_id}", "big-claim", game=game.id, call=call)
    return Marked(
        call, {card.serial: sorted(card.marked) for card in after}, [card.serial for card in winners]
    )
