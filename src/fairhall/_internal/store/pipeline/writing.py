"""Write what a batch has decided, in as few round trips as its changes allow."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from pydantic_core import to_json

from fairhall._internal.store.database import Tx
from fairhall._internal.store.sql import BulkWrite, Change, LastWrite, Statement, renumbered

_MOST_ROWS = 2000

_Rows = list[tuple[Any, ...]]

_SET_ASIDE = BulkWrite[str, str](
    "SELECT set_config(name, value, true) FROM unnest($1::text[], $2::text[]) aside (name, value)"
)


async def write_all(tx: Tx, plans: Iterable[Sequence[Change]]) -> list[str]:
    """Each command's changes keep their order, apart from bulk writes, which follow the others.

    Last writes are not made here. They are returned as SQL, to be sent with the commit.
    """
    runs: list[tuple[Statement, _Rows]] = []
    bulk: dict[Statement, _Rows] = {}
    for changes in plans:
        place = 0
        for statement, arguments in changes:
            if isinstance(statement, BulkWrite):
                bulk.setdefault(statement, []).append(arguments)
                continue
            place = next(
                (later for later in range(place, len(runs)) if runs[later][0] is statement), len(runs)
            )
            if place == len(runs):
                runs.append((statement, []))
            runs[place][1].append(arguments)
    for one, rows in runs:
        await tx.executemany(one.text, rows)
    last = _set_aside(bulk)
    if max(map(len, bulk.values()), default=0) <= _MOST_ROWS:
        await _write_together(tx, bulk)
        return last
    for one, rows in bulk.items():
        for start in range(0, len(rows), _MOST_ROWS):
            await _write_together(tx, {one: rows[start : start + _MOST_ROWS]})
    return last


def _set_aside(bulk: dict[Statement, _Rows]) -> list[str]:
    """Take out the last writes, which share the commit's round trip and so can have no parameters.

    Their rows go ahead as settings of the transaction, because PostgreSQL logs the text of a statement that fails.
    """
    last = []
    for place, one in enumerate([one for one in bulk if isinstance(one, LastWrite)]):
        name, rows = f"fairhall.last_write_{place}", [row for [row] in bulk.pop(one)]
        bulk.setdefault(_SET_ASIDE, []).append((name, to_json(rows, bytes_mode="hex").decode()))
        last.append(one.text.replace("$1", f"current_setting('{name}')::jsonb"))
    return last


async def _write_together(tx: Tx, bulk: dict[Statement, _Rows]) -> None:
    if bulk:
        await tx.execute(
            _joined(*bulk), *(column for rows in bulk.values() for column in zip(*rows, strict=True))
        )


@cache
def _joined(*statements: Statement) -> str:
    """Counting each one's rows makes PostgreSQL run them in this order."""
    parts, before = [], 0
    for place, statement in enumerate(statements):
        text = renumbered(statement.text, before)
        parts.append(f"w{place} AS ({text}{'' if text.startswith('SELECT') else ' RETURNING 1'})")
        before += len(statement.names or statement.types)
    counts = (f"(SELECT count(*) FROM w{place})" for place in range(len(statements)))
    return f"WITH {', '.join(parts)} SELECT {', '.join(counts)}"
