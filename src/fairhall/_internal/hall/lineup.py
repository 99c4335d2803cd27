"""Finding a hall's rounds, of whichever game. They are played in the order of their ids."""

from collections.abc import Collection

from fairhall._internal.hall import round as hall_round
from fairhall._internal.hall.catalogue import game_of, hall_games
from fairhall._internal.hall.game import Holder, Judgement
from fairhall._internal.hall.round import SELECT, HallRound, HallRoundRow, State
from fairhall._internal.store.database import Store
from fairhall._internal.store.pipeline import Loader
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Read

BY_IDS = Query[HallRoundRow, Collection[int]](f"{SELECT} round_id = ANY ($1) ORDER BY hall_id")
_UNFINISHED = Query[HallRoundRow, int](f"{SELECT} hall_id = $1 AND state IN ('selling', 'playing')")
# With IN, PostgreSQL would use neither of the two partial indexes that hold these rows.
_UNSTARTED = Query[HallRoundRow, int](
    f"{SELECT} hall_id = $1 AND (state = 'queued' OR state = 'selling') ORDER BY round_id"
)


async def read(db: Reader, store: Store, query: Read[HallRoundRow]) -> list[HallRound]:
    return [await hall_games()[row.round.game].read(db, store, row) for row in await db.all(query)]


async def get(db: Reader, store: Store, hall_id: int, round_id: int) -> HallRound:
    for game in await read(db, store, BY_IDS([round_id])):
        if game.hall_id == hall_id:
            return game
    raise hall_round.unknown(round_id)


async def get_locked(tx: Loader, hall_id: int, round_id: int) -> HallRound:
    await tx.lock([hall_round.lock(round_id)])
    return await get(tx, tx.store, hall_id, round_id)


async def unfinished(db: Reader, store: Store, hall_id: int) -> dict[State, HallRound]:
    """A hall has at most one game in play and one on sale."""
    return {game.state: game for game in await read(db, store, _UNFINISHED(hall_id))}


async def unstarted(db: Reader, store: Store, hall_id: int) -> list[HallRound]:
    return await read(db, store, _UNSTARTED(hall_id))


async def lock_unstarted(tx: Loader, hall_id: int) -> list[HallRound]:
    await tx.lock(hall_round.lock(game.id) for game in await unstarted(tx, tx.store, hall_id))
    games = await unstarted(tx, tx.store, hall_id)
    await tx.lock_late(hall_round.lock(game.id) for game in games)  # More may have opened before the lock.
    return games


def by_game(games: Collection[HallRound]) -> dict[str, list[HallRound]]:
    found: dict[str, list[HallRound]] = {}
    for game in games:
        found.setdefault(game.game_name, []).append(game)
    return found


async def holders(
    db: Reader, games: Collection[HallRound], accounts: Collection[int] | None = None
) -> list[Holder]:
    return [
        holder
        for name, theirs in by_game(games).items()
        for holder in await hall_games()[name].holders(db, [game.id for game in theirs], accounts)
    ]


async def judgement(db: Reader, game: HallRound) -> Judgement:
    judged: Judgement = (await game_of(game).judge(db, [game.id]))(game)
    return judged
