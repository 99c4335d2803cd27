"""All the timed work that a server does: each game's, and the office's own."""

from collections.abc import Collection
from datetime import timedelta

from fairhall._internal.games import GAMES
from fairhall._internal.office import alerts, chain, days, pruning
from fairhall._internal.rounds import due
from fairhall._internal.store import clock
from fairhall._internal.store.reader import Reader
from fairhall._internal.venues.venues import Venue

_OFFICE = "office"

PLAY: due.Jobs = {name: game.jobs for name, game in GAMES.items()}
OFFICE: due.Jobs = {
    _OFFICE: {chain.JOB: chain.job, days.JOB: days.job, alerts.JOB: alerts.job, pruning.JOB: pruning.job}
}


async def install(db: Reader) -> None:
    await due.stand(db, _OFFICE, chain.JOB)
    await due.stand(db, _OFFICE, alerts.JOB)
    await due.stand(db, _OFFICE, pruning.JOB)
    rows = await db.fetch(
        "SELECT * FROM venues WHERE NOT EXISTS (SELECT FROM due_work WHERE (game, job, subject) = ($1, $2, id))",
        _OFFICE,
        days.JOB,
    )
    await schedule_closes(db, [Venue(**row) for row in rows])


async def schedule_closes(db: Reader, new: Collection[Venue]) -> None:
    now = await clock.now(db)
    for venue in new:
        await due.schedule(
            db, _OFFICE, days.JOB, venue.id, venue.day_starts(venue.business_day(now) + timedelta(days=1))
        )
