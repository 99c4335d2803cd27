"""A game that is given up. Every card is refunded, and no prize is paid."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from fairhall._internal.hall import halls, lineup, moments
from fairhall._internal.hall import round as hall_round
from fairhall._internal.hall.calling import presence
from fairhall._internal.hall.catalogue import game_of
from fairhall._internal.hall.game import Holder
from fairhall._internal.hall.round import SELECT, HallRound, HallRoundRow
from fairhall._internal.ledger import posting
from fairhall._internal.ledger.posting import Origin
from fairhall._internal.rounds import steps
from fairhall._internal.store import locks
from fairhall._internal.store.pipeline import Loader, Plan, Step
from fairhall._internal.store.sql import Query, Write
from fairhall._internal.venues.venues import Venue

_MARK_VOID = Write[int, str]("UPDATE hall_rounds SET state = 'void', void_reason = $2 WHERE round_id = $1")
_UNFINISHED = Query[HallRoundRow, str](
    f"{SELECT} state IN ('queued', 'selling', 'playing') AND game = $1 ORDER BY round_id"
)


class _Refund(NamedTuple):
    game: HallRound
    hall: Venue
    holders: list[Holder]
    pay: Callable[[Plan, Origin], object]


async def void(tx: Loader, game: HallRound, actor: str, reason: str, second: str | None = None) -> Step[str]:
    """The game is locked."""
    refund, previous = await _refund(tx, game), await steps.previous_header(tx, game.round.place)
    return lambda plan: _void(plan, refund, refund.hall.origin(actor, plan.now), reason, previous, second)


async def void_in_order(
    tx: Loader, games: Sequence[HallRound], actor: str, reason: str, *, on_day_of_sale: bool = False
) -> Step[None]:
    """They are locked, and come oldest first, because each record names the one before it in its stream.

    Refunds `on_day_of_sale` fall on a later day only if that one has closed.
    """
    refunds = [await _refund(tx, game) for game in games]
    oldest = {(game.game_name, game.hall_id): game for game in reversed(games)}
    headers = {stream: await steps.previous_header(tx, game.round.place) for stream, game in oldest.items()}

    def decide(plan: Plan) -> None:
        for refund in refunds:
            origin, stream = refund.hall.origin(actor, plan.now), (refund.game.game_name, refund.hall.id)
            if on_day_of_sale and refund.holders:
                origin = origin._replace(business_day=max(one.last_bought_on for one in refund.holders))
            headers[stream] = _void(plan, refund, origin, reason, headers[stream], None)

    return decide


async def abandon(game_name: str, tx: Loader, actor: str, epoch: int) -> Step[int]:
    """For a hall game's manifest: void all its unfinished rounds as a restored system is released."""
    await tx.lock_late(hall_round.lock(row.round.id) for row in await tx.all(_UNFINISHED(game_name)))
    games = [
        replace(game, round=steps.in_epoch(game.round, epoch))
        for game in await lineup.read(tx, tx.store, _UNFINISHED(game_name))
    ]
    void_all = await void_in_order(tx, games, actor, steps.RESTORED)

    def decide(plan: Plan) -> int:
        void_all(plan)
        return len(games)

    return decide


async def _refund(tx: Loader, game: HallRound) -> _Refund:
    holders = await lineup.holders(tx, [game])
    accounts = [locks.account(holder.account_id) for holder in holders if holder.account_id]
    await tx.lock_late([posting.venue_lock(game.hall_id), *accounts])
    return _Refund(
        game, (await halls.get(tx, game.hall_id)).venue, holders, await game_of(game).refund(tx, game)
    )


def _void(
    plan: Plan, refund: _Refund, origin: Origin, reason: str, previous: str | None, second: str | None
) -> str:
    """Returns the record's signed text."""
    game = refund.game
    refund.pay(plan, origin)
    plan.write(_MARK_VOID(game.id, reason))
    presence.forget(plan, game.id)
    moments.note(plan, game, "void")
    return steps.void(plan, game.round, game.settings, origin, reason, previous, second)
