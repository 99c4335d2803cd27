"""The ended rounds of each stream, in order, for whoever follows the records from outside."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from fairhall._internal.rounds.game import Game
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query


@dataclass(frozen=True)
class EndedRound:
    round_id: int
    stream: str
    epoch: int
    number: int


@dataclass(frozen=True)
class Stream(EndedRound):
    name: str


class _Latest(NamedTuple):
    round_id: int
    stream: str
    epoch: int
    number: int
    game: str
    venue: str | None


_ENDED = "SELECT id AS round_id, stream, epoch, number FROM rounds WHERE ended_at IS NOT NULL"
# It steps from one stream's name to the next, where DISTINCT would read every round.
_LATEST = Query[_Latest](
    f"""WITH RECURSIVE names (name) AS (
            SELECT min(stream) FROM rounds
            UNION ALL SELECT (SELECT min(stream) FROM rounds WHERE stream > name) FROM names WHERE name IS NOT NULL
        )
        SELECT latest.*, r.game, v.name AS venue FROM names,
        LATERAL ({_ENDED} AND stream = name ORDER BY epoch DESC, number DESC LIMIT 1) latest
        JOIN rounds r ON r.id = latest.round_id LEFT JOIN venues v ON v.id = r.venue_id ORDER BY latest.stream"""
)
_AFTER = Query[EndedRound, str, int, int](
    f"{_ENDED} AND stream = $1 AND (epoch, number) > ($2, $3) ORDER BY epoch, number LIMIT 200"
)


async def latest(db: Reader, games: Mapping[str, Game]) -> list[Stream]:
    return [
        Stream(
            round_id=row.round_id,
            stream=row.stream,
            epoch=row.epoch,
            number=row.number,
            name=games[row.game].title + (f" at {row.venue}" if row.venue else ""),
        )
        for row in await db.all(_LATEST())
    ]


async def after(db: Reader, stream: str, epoch: int, number: int) -> list[EndedRound]:
    return await db.all(_AFTER(stream, epoch, number))
