"""Raising an alert: something that a person must look into. The office lists and clears them."""

from datetime import timedelta

from fairhall._internal.store import trail
from fairhall._internal.store.database import Reader


async def sound(db: Reader, kind: str, subject: str, sentence: str, quiet: timedelta = timedelta()) -> None:
    """It is not raised while the same one stands, nor for `quiet` after that was cleared."""
    if await db.fetchval(
        """INSERT INTO alerts (kind, subject, sentence) SELECT $1, $2, $3 WHERE NOT EXISTS (
               SELECT FROM alerts WHERE kind = $1 AND subject = $2 AND cleared_at > steady_clock() - $4::interval
           ) ON CONFLICT DO NOTHING RETURNING true""",
        kind,
        subject,
        sentence,
        quiet,
    ):
        await trail.record(db, "alert", "system", None, alert=kind, sentence=sentence)
