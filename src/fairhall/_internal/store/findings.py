"""How an audit's checks report: one sentence for each wrong row, naming it."""

from collections.abc import AsyncIterator, Callable, Mapping

from fairhall._internal.store.database import Store, Tx

Findings = AsyncIterator[str]
Check = Callable[[Tx, Store], Findings]


async def from_queries(tx: Tx, checks: Mapping[str, str]) -> Findings:
    """Each query selects what is wrong, and its columns fill the braces of the sentence that is its key."""
    for sentence, query in checks.items():
        async for row in tx.cursor(query):
            yield sentence.format_map(dict(row))
