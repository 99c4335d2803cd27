"""A round's postings: how they are named and made, and how the audit compares them with the rules."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from cryptography.exceptions import InvalidTag

from fairhall._internal.ledger import chart
from fairhall._internal.ledger.posting import Origin, Transaction, post
from fairhall._internal.refusals import Refusal
from fairhall._internal.rounds.steps import Round
from fairhall._internal.store.database import Tx
from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.sql import Query

Moves = dict[str | int, dict[str, int]]
"""The entries of each transaction, by its kind, or for a prize by its winning serial."""
Due = Mapping[str, Mapping[str, int]]
"""The entries of each transaction, by its `once` name or else its kind. Cash and its rounding count as one, `CASH`."""

CASH = "cash"
UNREADABLE = (Refusal, InvalidTag, ValueError, LookupError, TypeError)
"""What a row that has been tampered with can raise as it is read."""


def once(game: str, round_id: int, what: str | int) -> str:
    """The name that keeps one of a round's postings, or a serial's prize, from being made twice."""
    return f"{game}:{round_id}:{what}"


def settle(plan: Plan, round_: Round, origin: Origin, moves: Moves, terms: str | None = None) -> None:
    post(
        plan,
        *(
            Transaction(
                what if isinstance(what, str) else "prize",
                origin,
                entries,
                round_.game,
                round_.id,
                once(round_.game, round_.id, what),
                terms or str(round_.rule_version),
            )
            for what, entries in moves.items()
            if any(entries.values())
        ),
    )


def named(round_: Round, moves: Moves) -> dict[str, dict[str, int]]:
    """What `settle` posts, as `compare` takes it."""
    return {once(round_.game, round_.id, what): entries for what, entries in moves.items()}


class _Posted(NamedTuple):
    id: int
    name: str
    entries: dict[str, int]


_POSTED = Query[_Posted, int, Collection[str], str, str](
    """SELECT t.id, coalesce(t.once, t.kind) AS name, (
           SELECT jsonb_object_agg(account, amount) FROM (
               SELECT CASE WHEN starts_with(account, 'till:') OR account = $3 THEN $4 ELSE account END AS account,
                      sum(amount_cents) AS amount
               FROM ledger_entries WHERE transaction_id = t.id GROUP BY 1
           ) merged
       ) AS entries FROM ledger_transactions t WHERE t.round_id = $1 AND t.kind <> ALL ($2) ORDER BY t.id"""
)


async def compare(
    tx: Tx, round_id: int, due: Due, row_name: str, *, skipping: Sequence[str] = ()
) -> list[str]:
    """Transactions of the kinds skipped are the caller's to check."""
    left = {name: kept for name, entries in due.items() if (kept := {a: c for a, c in entries.items() if c})}
    findings = []
    for transaction_id, name, entries in await tx.all(_POSTED(round_id, skipping, chart.CASH_ROUNDING, CASH)):
        if entries != (expected := left.pop(name, None)):
            findings.append(
                f"ledger_transactions id={transaction_id}: it posts {entries} for {name} in round {round_id}, "
                f"where the rules give {expected or 'nothing'}."
            )
    return findings + [
        f"{row_name}: the ledger lacks {name}, which is {entries}." for name, entries in left.items()
    ]
