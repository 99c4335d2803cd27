"""The hash chain against the ledger, the trail and the signed checkpoints."""

from collections.abc import Collection
from hashlib import sha256
from typing import NamedTuple

from fairhall._internal.office.audit import checkpoints
from fairhall._internal.office.audit.chain import BEFORE_THE_FIRST, CONTENT
from fairhall._internal.office.audit.checkpoints import Checkpoint
from fairhall._internal.store.audit_scope import AFTER_LINK, IS_FULL, AuditScope, ScopedQuery, id_in, within
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.findings import Checks, Findings
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query

_LINKS_AT_ONCE = 5  # A busy link's content is megabytes.
_NEW_LINKS = f"chain_links WHERE ({IS_FULL} OR number > {AFTER_LINK})"

CHAINED = f"""
    SELECT 'ledger_transactions' AS name, unnest(transaction_ids) AS id FROM {_NEW_LINKS}
    UNION ALL SELECT 'ledger_transactions', unnest(transaction_ids) FROM chain_outbox
    UNION ALL SELECT 'trail', unnest(trail_ids) FROM {_NEW_LINKS}
    UNION ALL SELECT 'trail', trail_id FROM chain_outbox WHERE trail_id IS NOT NULL"""
"""SQL for the table and id of all that is in the scope's links or in the outbox."""

_CHECKS = Checks(
    {
        "{name} id={id}: it is in the chain or its outbox {times} times, and in its table {rows}.": f"""
        SELECT name, id, count(*) FILTER (WHERE chained) AS times, count(*) FILTER (WHERE NOT chained) AS rows FROM (
            SELECT 'ledger_transactions' AS name, id, false AS chained FROM new_transactions
            UNION ALL SELECT 'trail', id, false FROM new_trail
            UNION ALL SELECT *, true FROM ({CHAINED}) listed
        ) everywhere GROUP BY 1, 2 HAVING count(*) <> 2 OR bool_and(chained) OR NOT bool_or(chained) ORDER BY 1, 2""",
    }
)


class _Link(NamedTuple):
    number: int
    transaction_ids: list[int]
    trail_ids: list[int]
    digest: bytes
    content: str


class _DayCheckpoint(NamedTuple):
    id: int
    checkpoint: str
    digest: bytes | None
    """Of the link that it names."""


_LINKS = ScopedQuery(
    _Link,
    f"""SELECT number, transaction_ids, trail_ids, digest, (
            {CONTENT.text.replace("$1", "transaction_ids").replace("$2", "trail_ids")}
        ) AS content FROM {_NEW_LINKS} ORDER BY number""",
)
_DIGEST = Query[bytes, int]("SELECT digest FROM chain_links WHERE number = $1")
_NAMED_LINK = id_in("('link:' || split_part(checkpoint, '.', 2))", "link")
_CHECKPOINTS = ScopedQuery(
    _DayCheckpoint,
    f"""SELECT id, checkpoint, (
            SELECT digest FROM chain_links WHERE number = {_NAMED_LINK}
        ) AS digest FROM closed_days WHERE {within("closed_days", "id")} AND checkpoint IS NOT NULL ORDER BY id""",
)


async def check(tx: Tx, store: Store, scope: AuditScope, kept: Collection[Checkpoint] = ()) -> Findings:
    """`kept` are checkpoints whose signatures have been checked. A routine audit's own starting point is one."""
    async for finding in _CHECKS(tx, store, scope):
        yield finding
    last = scope.after_link or 0
    previous = await _stored_digest(tx, last) or b""
    async for number, transaction_ids, trail_ids, digest, content in _LINKS.stream(tx, scope, _LINKS_AT_ONCE):
        if (number, digest) != (last + 1, sha256(previous + content.encode()).digest()):
            held = [
                f"{name} {ids[0]} to {ids[-1]}"
                for name, ids in (("transactions", transaction_ids), ("trail rows", trail_ids))
                if ids
            ]
            yield (
                f"chain_links number={number}: "
                f"it does not match the link before it and {' and '.join(held) or 'nothing'}."
            )
        last, previous = number, digest
    async for close_id, text, linked in _CHECKPOINTS.stream(tx, scope):
        signed = checkpoints.read(store.keys, text)
        if signed is None or signed.digest != linked:
            yield f"closed_days id={close_id}: the chain does not reach its signed checkpoint."
    for signed in kept:
        if signed.digest != await _stored_digest(tx, signed.link):
            yield (
                f"The checkpoint of {signed.at:%Y-%m-%d %H:%M} UTC: "
                f"history up to link {signed.link} has been rewritten or lost since."
            )


async def _stored_digest(db: Reader, link: int) -> bytes | None:
    return await db.first(_DIGEST(link)) if link else BEFORE_THE_FIRST
