"""The audit trail: who did what, apart from money. It never holds a secret."""

from datetime import datetime
from typing import Any, NamedTuple

from fairhall._internal.store import pipeline
from fairhall._internal.store.database import Store
from fairhall._internal.store.sql import BulkWrite, Changes


class Entry(NamedTuple):
    at: datetime
    kind: str
    actor: str
    details: dict[str, Any]


SELECT = "SELECT at, kind, actor, details FROM trail WHERE"
_RECORD = BulkWrite[dict[str, object]]("SELECT write_trail($1)")


def record(plan: Changes, kind: str, actor: str, venue_id: int | None, /, **details: object) -> None:
    """A `ticket_id`, `jackpot_id`, `account_id` or `round_id` among the details puts it in that thing's history."""
    plan.write(_RECORD({"kind": kind, "actor": actor, "venue_id": venue_id, "details": details}))


async def record_alone(
    store: Store, kind: str, actor: str, venue_id: int | None, /, **details: object
) -> None:
    """For what changes nothing else, such as a look-up or a wrong PIN."""
    await pipeline.write(store, lambda plan: record(plan, kind, actor, venue_id, **details))
