"""Raising an alert: something that a person must look into. The office lists and clears them."""

from collections.abc import Iterable
from datetime import timedelta

from fairhall._internal.store import pipeline
from fairhall._internal.store.database import Store
from fairhall._internal.store.sql import Changes, Write

_RAISE = Write[str, str, str, timedelta, list[int]]("SELECT raise_alert($1, $2, $3, $4, $5)")


def raise_alert(
    plan: Changes,
    kind: str,
    subject: str,
    sentence: str,
    quiet: timedelta = timedelta(),
    *,
    staff_ids: Iterable[int] = (),
) -> None:
    """It is not raised while the same one stands, nor for `quiet` after that was cleared.

    `staff_ids` are those whose act it is about. They cannot clear it alone.
    """
    plan.write(_RAISE(kind, subject, sentence, quiet, list(staff_ids)))


async def raise_alert_alone(
    store: Store, kind: str, subject: str, sentence: str, quiet: timedelta = timedelta()
) -> None:
    await pipeline.write(store, lambda plan: raise_alert(plan, kind, subject, sentence, quiet))
