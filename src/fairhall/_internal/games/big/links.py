"""Whether each player's terminal is keeping up with the game in play. The game goes on without one that is not."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, get_args

from fairhall._internal.games.big.stored import Stored
from fairhall._internal.store.database import Tx
from fairhall._internal.store.reader import Reader

Link = Literal["in-touch", "cut-off", "signed-out"]


@dataclass(frozen=True)
class Gap:
    """Calls in a row that one player's terminal did not answer."""

    why: Link
    first_call: int
    last_call: int
    is_open: bool


async def start(tx: Tx, game_id: int) -> None:
    await tx.execute(
        """INSERT INTO big_links (round_id, account_id)
           SELECT DISTINCT round_id, account_id FROM big_cards WHERE round_id = $1""",
        game_id,
    )


async def heard(db: Reader, hall_id: int, device_ids: Sequence[int]) -> None:
    """It waits for no row, so it cannot deadlock with a call or with another node's answers."""
    await db.execute(
        """UPDATE big_links l SET heard_call = found.call FROM (
               SELECT round_id, account_id, cardinality(balls) AS call
               FROM big_games JOIN big_links USING (round_id) JOIN seats USING (account_id)
               WHERE hall_id = $1 AND big_games.state = 'playing' AND device_id = ANY ($2)
                 AND heard_call < cardinality(balls)
               FOR NO KEY UPDATE OF big_links SKIP LOCKED
           ) found WHERE (l.round_id, l.account_id) = (found.round_id, found.account_id)""",
        hall_id,
        device_ids,
    )


async def end_call(tx: Tx, game_ids: Sequence[int], now: datetime) -> None:
    """As a call's window ends, keep a moment for each player who missed it, or who is back. A mark is an answer too."""
    await tx.execute(
        """WITH judged AS (
               SELECT l.round_id, l.account_id, call, CASE
                   WHEN heard_call >= call OR EXISTS (
                       SELECT FROM big_moments m
                       WHERE (m.round_id, m.account_id, m.call, kind) = (l.round_id, l.account_id, g.call, 'mark')
                   ) THEN 'in-touch'
                   WHEN EXISTS (SELECT FROM seats WHERE account_id = l.account_id) THEN 'cut-off'
                   ELSE 'signed-out' END AS state
               FROM (SELECT round_id, cardinality(balls) AS call FROM big_games WHERE round_id = ANY ($1)) g
               JOIN big_links l USING (round_id) WHERE heard_call < call OR state <> 'in-touch'
           ), changed AS (
               UPDATE big_links l SET state = j.state FROM judged j
               WHERE (l.round_id, l.account_id) = (j.round_id, j.account_id) AND l.state <> j.state RETURNING j.*
           )
           INSERT INTO big_moments (round_id, account_id, call, kind, at) SELECT *, $2 FROM changed""",
        game_ids,
        now,
    )


async def gaps(db: Reader, game: Stored) -> defaultdict[int, list[Gap]]:
    """By account. A call whose window is still open is not yet missed."""
    found: defaultdict[int, list[Gap]] = defaultdict(list)
    last_ended = len(game.balls) - (game.state != "finished")
    for account_id, call, state in await db.fetch(
        "SELECT account_id, call, kind FROM big_moments WHERE round_id = $1 AND kind = ANY ($2) ORDER BY id",
        game.id,
        get_args(Link),
    ):
        theirs = found[account_id]
        if theirs and theirs[-1].is_open:
            theirs[-1] = replace(theirs[-1], last_call=call - 1, is_open=False)
        if state != "in-touch":
            theirs.append(Gap(state, call, max(call, last_ended), is_open=True))
    return found


async def forget(tx: Tx, game_id: int) -> None:
    await tx.execute("DELETE FROM big_links WHERE round_id = $1", game_id)
