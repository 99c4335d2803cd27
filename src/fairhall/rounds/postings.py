"""For the audit: what the ledger holds for a round, against what its game says that it should."""

from collections.abc import Mapping, Sequence

from fairhall.ledger import chart
from fairhall.store.database import Tx

Due = Mapping[str, Mapping[str, int]]
"""The entries of each transaction, by its `once` name or else its kind. Cash and its rounding count as one, `CASH`."""

CASH = "cash"


async def compare(
    tx: Tx, round_id: int, due: Due, row_name: str, *, skipping: Sequence[str] = ()
) -> list[str]:
    """Transactions of the kinds skipped are the caller's to check."""
    left = {name: kept for name, entries in due.items() if (kept := {a: c for a, c in entries.items() if c})}
    findings = []
    for transaction_id, name, entries in await tx.fetch(
        """SELECT t.id, coalesce(t.once, t.kind), (
               SELECT jsonb_object_agg(account, amount) FROM (
                   SELECT CASE WHEN starts_with(account, 'till:') OR account = $3 THEN $4 ELSE account END AS account,
                          sum(amount_cents) AS amount
                   FROM ledger_entries WHERE transaction_id = t.id GROUP BY 1
               ) merged
           ) FROM ledger_transactions t WHERE t.round_id = $1 AND t.kind <> ALL ($2) ORDER BY t.id""",
        round_id,
        skipping,
        chart.CASH_ROUNDING,
        CASH,
    ):
        if entries != (expected := left.pop(name, None)):
            findings.append(
                f"ledger_transactions id={transaction_id}: it posts {entries} for {name} in round {round_id}, "
                f"where the rules give {expected or 'nothing'}."
            )
    return findings + [
        f"{row_name}: the ledger lacks {name}, which is {entries}." for name, entries in left.items()
    ]
