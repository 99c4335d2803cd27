"""The few figures that show whether the whole installation is keeping up."""

from dataclasses import dataclass

from fairhall._internal.store.database import Reader, one


@dataclass(frozen=True)
class Vitals:
    late_seconds: float
    unchained: int
    alerts: int


async def read(db: Reader) -> Vitals:
    row = await one(
        db,
        """SELECT (SELECT greatest(extract(epoch FROM clock() - min(due_at)), 0)::float FROM due_work),
                  (SELECT count(*) FROM chain_outbox), (SELECT count(*) FROM alerts WHERE cleared_at IS NULL)""",
    )
    return Vitals(*row)
