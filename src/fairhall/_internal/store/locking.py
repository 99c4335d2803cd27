"""Advisory locks, which last until the transaction ends. docs/architecture.md gives the order of all locks.

A round's lock is its id alone. Every other is a kind and a number. SQL functions in the migrations take some by these
numbers, so none may change.
"""

from enum import IntEnum

from fairhall._internal.store.database import Tx


class Kind(IntEnum):
    TASK = 1
    WRONG_TRIES = 2
    VENUE_POSTINGS = 3
    WAGERS = 4
    TILL = 5
    PERSON = 6
    VENUE_CLOSE = 7


class Task(IntEnum):
    """What only one may do at a time."""

    MIGRATION = 0
    ROSTER = 1
    SETTINGS = 2
    CHAIN = 3
    CLOCK = 4
    VENUE_TALLIES = 5
    """A draw adding to each venue's open day. A close of day holds it shared."""
    FIRST_START = 9


async def take(tx: Tx, kind: Kind, subject: int | str = 0) -> None:
    number = "hashtext($2)" if isinstance(subject, str) else "$2"
    await tx.execute(f"SELECT pg_advisory_xact_lock($1, {number})", kind, subject)


async def take_task(tx: Tx, task: Task) -> None:
    await take(tx, Kind.TASK, task)


async def hold_off_task(tx: Tx, task: Task) -> None:
    await tx.execute("SELECT pg_advisory_xact_lock_shared($1, $2)", Kind.TASK, task)
