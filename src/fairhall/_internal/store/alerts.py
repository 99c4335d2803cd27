"""Raising an alert: something that a person must look into. The office lists and clears them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from fairhall._internal.store import pipeline
from fairhall._internal.store.database import Store
from fairhall._internal.store.sql import Changes, Write


@dataclass(kw_only=True)
class _NewAlert:
    kind: str
    subject: str
    words: str
    quiet: timedelta
    whose: list[int]


_RAISE = Write[_NewAlert](
    """SELECT raise_alert(
           its_kind => $kind, its_subject => $subject, words => $words, quiet => $quiet, whose => $whose
       )"""
)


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
    row = _NewAlert(kind=kind, subject=subject, words=sentence, quiet=quiet, whose=list(staff_ids))
    plan.write(_RAISE(row))


async def raise_alert_alone(
    store: Store, kind: str, subject: str, sentence: str, quiet: timedelta = timedelta()
) -> None:
    await pipeline.write(store, lambda plan: raise_alert(plan, kind, subject, sentence, quiet))
