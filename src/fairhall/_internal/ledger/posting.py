"""Post transactions. The database checks them; see the ledger's migration."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime

from fairhall._internal.store.database import Tx


@dataclass(frozen=True)
class Origin:
    """Who moved the money, where and when."""

    actor: str
    at: datetime
    business_day: date
    venue_id: int | None
    till_id: int | None = None


@dataclass(frozen=True)
class Transaction:
    kind: str
    origin: Origin
    entries: Mapping[str, int]
    game: str | None = None
    round_id: int | None = None
    once: str | None = None
    """Names something that can be paid only once. Every prize has one."""
    terms: str | None = None
    """The rules that it is under, where the expected return depends on them."""


async def post(tx: Tx, *transactions: Transaction) -> list[int]:
    """Returns their ids. Entries of zero are left out."""
    if not transactions:
        return []
    posted: list[int] = await tx.fetchval("SELECT ledger_post($1)", list(map(_encode, transactions)))
    return posted


def _encode(transaction: Transaction) -> dict[str, object]:
    origin = transaction.origin
    return {
        "kind": transaction.kind,
        "actor": origin.actor,
        "at": origin.at,
        "business_day": origin.business_day,
        "venue_id": origin.venue_id,
        "till_id": origin.till_id,
        "game": transaction.game,
        "round_id": transaction.round_id,
        "once": transaction.once,
        "terms": transaction.terms,
        "entries": {account: amount for account, amount in transaction.entries.items() if amount},
    }
