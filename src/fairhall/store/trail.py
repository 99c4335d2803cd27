"""The audit trail: who did what, apart from money. It never holds a secret."""

from fairhall.store.database import Reader


async def record(db: Reader, kind: str, actor: str, venue_id: int | None, /, **details: object) -> None:
    await db.execute(
        "INSERT INTO trail (kind, actor, venue_id, details) VALUES ($1, $2, $3, $4)",
        kind,
        actor,
        venue_id,
        details,
    )
