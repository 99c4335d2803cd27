"""The hash chain over the ledger and the trail. It is built behind play, from the outbox, so no sale waits for it."""

from collections.abc import Collection
from datetime import datetime, timedelta
from hashlib import sha256

from fairhall._internal.ledger import totals
from fairhall._internal.office import checkpoints
from fairhall._internal.office.checkpoints import Checkpoint
from fairhall._internal.store import clock, trail
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.findings import Checks, Findings
from fairhall._internal.store.reader import Reader

JOB = "chain"
DAY_CLOSED = "day-closed"

_REST = timedelta(seconds=2)
_AT_ONCE = 500
_BEFORE_THE_FIRST = bytes(32)

# Part of the stored format: a change here would break every chain. docs/audit.md describes it.
_CONTENT = """
    SELECT concat(
        (SELECT string_agg(line, E'\\n' ORDER BY place) FROM unnest($1::bigint[]) WITH ORDINALITY n (wanted, place),
         LATERAL (
            SELECT jsonb_build_array(
                id, (extract(epoch FROM at) * 1000000)::bigint, kind, actor, venue_id, business_day, till_id, game,
                round_id, once, terms, (
                    SELECT jsonb_agg(
                        jsonb_build_array(account, amount_cents, line, balance_cents) ORDER BY account COLLATE "C"
                    ) FROM ledger_entries WHERE transaction_id = id
                )
            )::text AS line FROM ledger_transactions WHERE id = wanted OFFSET 0
        ) lines),
        E'\\n\\n',
        (SELECT string_agg(line, E'\\n' ORDER BY place) FROM unnest($2::bigint[]) WITH ORDINALITY n (wanted, place),
         LATERAL (
            SELECT jsonb_build_array(
                id, (extract(epoch FROM at) * 1000000)::bigint, kind, actor, venue_id, details
            )::text AS line FROM trail WHERE id = wanted OFFSET 0
        ) lines)
    )"""

_CHECKS = Checks(
    {
        "{name} id={id}: it is in the chain or its outbox {times} times, and in its table {rows}.": """
        SELECT name, id, count(*) FILTER (WHERE chained) AS times, count(*) FILTER (WHERE NOT chained) AS rows FROM (
            SELECT 'ledger_transactions' AS name, id, false AS chained FROM ledger_transactions
            UNION ALL SELECT 'ledger_transactions', unnest(transaction_ids), true FROM chain_links
            UNION ALL SELECT 'ledger_transactions', unnest(transaction_ids), true FROM chain_outbox
            UNION ALL SELECT 'trail', id, false FROM trail
            UNION ALL SELECT 'trail', unnest(trail_ids), true FROM chain_links
            UNION ALL SELECT 'trail', trail_id, true FROM chain_outbox WHERE trail_id IS NOT NULL
        ) everywhere GROUP BY 1, 2 HAVING count(*) <> 2 OR bool_and(chained) OR NOT bool_or(chained) ORDER BY 1, 2""",
    }
)


async def job(tx: Tx, store: Store, _: int) -> datetime:
    more = await extend(tx, store)
    return await clock.now(tx) + (timedelta() if more else _REST)


async def extend(tx: Tx, store: Store) -> bool:
    """Link the oldest rows of the outbox, and add them to the ledger's totals. True if more may be waiting."""
    await locking.take_task(tx, locking.Task.CHAIN)
    taken = await tx.fetch(
        """DELETE FROM chain_outbox WHERE id = ANY (ARRAY(SELECT id FROM chain_outbox ORDER BY id LIMIT $1))
           RETURNING transaction_ids, trail_id""",
        _AT_ONCE,
    )
    if not taken:
        return False
    transaction_ids = sorted(posted for row in taken for posted in row["transaction_ids"] or ())
    trail_ids = sorted(row["trail_id"] for row in taken if row["trail_id"])
    last, previous = await _tip(tx)
    digest = await _digest(tx, previous, transaction_ids, trail_ids)
    await tx.execute(
        "INSERT INTO chain_links VALUES ($1, $2, $3, $4)", last + 1, transaction_ids, trail_ids, digest
    )
    if transaction_ids:
        await totals.add(tx, transaction_ids)
        await _note_large_wins(tx, store, transaction_ids)
    if closes := await tx.fetchval(
        "SELECT array_agg((details ->> 'close_id')::bigint) FROM trail WHERE id = ANY ($1) AND kind = $2",
        trail_ids,
        DAY_CLOSED,
    ):
        signed = checkpoints.sign(store.keys, Checkpoint(last + 1, digest, await clock.now(tx)))
        await tx.execute("UPDATE closed_days SET checkpoint = $2 WHERE id = ANY ($1)", closes, signed)
    return len(taken) == _AT_ONCE


async def checkpoint(store: Store) -> str:
    """One that covers everything committed before this call."""
    more = True
    while more:
        async with store.transaction() as tx:
            more = await extend(tx, store)
    return checkpoints.sign(store.keys, Checkpoint(*await _tip(store.pool), await clock.now(store.pool)))


async def check(tx: Tx, store: Store, kept: Collection[Checkpoint] = ()) -> Findings:
    """`kept` are checkpoints from outside the database, whose signatures have been checked."""
    async for finding in _CHECKS(tx, store):
        yield finding
    last, previous = 0, _BEFORE_THE_FIRST
    async for number, transaction_ids, trail_ids, digest in tx.cursor(
        "SELECT * FROM chain_links ORDER BY number"
    ):
        if (number, digest) != (last + 1, await _digest(tx, previous, transaction_ids, trail_ids)):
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
    async for close_id, text in tx.cursor(
        "SELECT id, checkpoint FROM closed_days WHERE checkpoint IS NOT NULL ORDER BY id"
    ):
        signed = checkpoints.read(store.keys, text)
        if signed is None or not await _holds(tx, signed):
            yield f"closed_days id={close_id}: the chain does not reach its signed checkpoint."
    for signed in kept:
        if not await _holds(tx, signed):
            yield (
                f"The checkpoint of {signed.at:%Y-%m-%d %H:%M} UTC: "
                f"history up to link {signed.link} has been rewritten or lost since."
            )


async def _holds(db: Reader, signed: Checkpoint) -> bool:
    digest = await db.fetchval("SELECT digest FROM chain_links WHERE number = $1", signed.link)
    return signed.digest == (digest if signed.link else _BEFORE_THE_FIRST)


async def _tip(db: Reader) -> tuple[int, bytes]:
    row = await db.fetchrow("SELECT number, digest FROM chain_links ORDER BY number DESC LIMIT 1")
    return (row["number"], row["digest"]) if row else (0, _BEFORE_THE_FIRST)


async def _digest(db: Reader, previous: bytes, transaction_ids: list[int], trail_ids: list[int]) -> bytes:
    return sha256(previous + (await db.fetchval(_CONTENT, transaction_ids, trail_ids)).encode()).digest()


async def _note_large_wins(tx: Tx, store: Store, transaction_ids: list[int]) -> None:
    for row in await tx.fetch(
        """SELECT * FROM ledger_transactions t, LATERAL (
               SELECT -sum(amount_cents)::bigint AS cents FROM ledger_entries
               WHERE transaction_id = t.id AND amount_cents < 0 AND account <> 'cash-rounding'
           ) won WHERE id = ANY ($1) AND kind = 'prize' AND cents >= $2 ORDER BY id""",
        transaction_ids,
        store.settings.large_payment_cents,
    ):
        about = {"game": row["game"], "round_id": row["round_id"], "transaction_id": row["id"]}
        await trail.record(tx, "large-win", row["actor"], row["venue_id"], **about, prize_cents=row["cents"])
