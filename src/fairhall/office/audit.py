"""Recompute the books and check every invariant, in one snapshot, while play goes on."""

from dataclasses import dataclass
from functools import partial

from fairhall.accounts import audit as accounts_audit
from fairhall.games import GAMES
from fairhall.ledger import audit as ledger_audit
from fairhall.ledger import reading
from fairhall.money import Cents
from fairhall.rounds import audit as rounds_audit
from fairhall.store.database import Store, one
from fairhall.store.findings import Check

_MOST_LISTED = 100


@dataclass(frozen=True)
class Audit:
    transactions: int
    rounds: int
    balances_cents: dict[str, Cents]
    findings: list[str]
    """The first hundred from each part of the audit."""
    findings_count: int


async def audit(store: Store) -> Audit:
    checks: list[Check] = [ledger_audit.check, accounts_audit.check, partial(rounds_audit.check, games=GAMES)]
    checks += [game.audit for game in GAMES.values()]
    findings, count = [], 0
    async with store.snapshot() as tx:
        for check in checks:
            before = count
            async for finding in check(tx, store):
                count += 1
                if count - before <= _MOST_LISTED:
                    findings.append(finding)
        transactions, rounds = await one(
            tx, "SELECT (SELECT count(*) FROM ledger_transactions), (SELECT count(*) FROM rounds)"
        )
        return Audit(transactions, rounds, await reading.totals(tx), findings, count)
