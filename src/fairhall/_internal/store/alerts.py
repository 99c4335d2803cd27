"""Raising an alert: something that a person must look into. The office lists and clears them."""

from datetime import timedelta

from fairhall._internal.store import pipeline
from fairhall._internal.store.database import Store
from fairhall._internal.store.sql import Changes, Write

_RAISE = Write[str, str, str, timedelta]("SELECT raise_alert($1, $2, $3, $4)")


def raise_alert(
    plan: Changes, kind: str, subject: str, sentence: str, quiet: timedelta = timedelta()
) -> None:
    """It is not raised while the same one stands, nor for `quiet` after that was cleared."""
    plan.write(_RAISE(kind, subject, sentence, quiet))


async def raise_alert_alone(
    store: Store, kind: str, subject: str, sentence: str, quiet: timedelta = timedelta()
) -> None:
    await pipeline.write(store, lambda plan: raise_alert(plan, kind, subject, sentence, quiet))
