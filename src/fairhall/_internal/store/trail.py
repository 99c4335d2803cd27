"""The audit trail: who did what, apart from money. It never holds a secret."""

from fairhall._internal.store.database import Reader


async def record(db: Reader, kind: str, actor: str, venue_id: int | None, /, **details: object) -> None:
    """A `ticket_id`, `jackpot_id`, `account_id` or `round_id` among the details puts it in that thing's history."""
    await db.execute(
        """WITH added AS (INSERT INTO trail (kind, actor, venue_id, details) VALUES ($1, $2, $3, $4) RETURNING id)
           INSERT INTO chain_outbox (trail_id) SELECT id FROM added""",
        kind,
        actor,
        venue_id,
        details,
    )
