"""Refusals that leave something behind, such as a line on the trail."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from fairhall._internal.refusals import Refusal
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import pipeline
from fairhall._internal.store.database import Store
from fairhall._internal.store.pipeline import Plan


class Noted(Refusal, ABC):
    @abstractmethod
    def note(self, plan: Plan, member: Staff) -> None: ...


@asynccontextmanager
async def noting(store: Store, member: Staff) -> AsyncIterator[None]:
    """It goes round a command, because the note must outlive the refusal."""
    try:
        yield
    except Noted as refusal:
        await pipeline.write(store, partial(refusal.note, member=member))
        raise
