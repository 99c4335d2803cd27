"""How an audit's checks report: one sentence for each wrong row, naming it."""

from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any

from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.sql import Query

Findings = AsyncIterator[str]
Check = Callable[[Tx, Store], Findings]


class Checks:
    """Each query selects what is wrong, and its columns fill the braces of the sentence that is its key."""

    def __init__(self, queries: Mapping[str, str]) -> None:
        self._queries = {
            sentence: Query[dict[str, Any]](f"SELECT to_jsonb(wrong) FROM ({query}) wrong")
            for sentence, query in queries.items()
        }

    async def __call__(self, tx: Tx, store: Store) -> Findings:
        for sentence, query in self._queries.items():
            async for columns in tx.stream(query()):
                yield sentence.format_map(columns)
