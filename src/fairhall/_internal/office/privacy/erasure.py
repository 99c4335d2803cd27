"""Erase personal details once their business has been over for `erase_after_days`. The books hold none."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from fairhall._internal.accounts.accounts import ENDS_SQL
from fairhall._internal.accounts.seats import seats
from fairhall._internal.people import personal_columns
from fairhall._internal.people.personal_columns import PersonalColumn
from fairhall._internal.refusals import Refusal
from fairhall._internal.rounds.catalogue import GAMES
from fairhall._internal.store import locks, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.pipeline import Command, Loader, Plan, run
from fairhall._internal.store.sql import Query, Write

JOB = "erase"

_AT_ONCE = 500
_EVERY = timedelta(days=1)
_ACCOUNTS = "web_players"

# An account that was never funded is closed as it is erased. An exclusion needs its name for as long as it lasts.
_DUE_ACCOUNTS = Query[int, datetime, int](
    f"""SELECT id FROM web_players JOIN accounts a ON id = account_id WHERE holder_box <> '' AND coalesce(
            closed_at, CASE WHEN NOT EXISTS (SELECT FROM ledger_balances WHERE account = 'player:' || id)
                       THEN greatest(opened_at, (SELECT signed_in_at FROM visits WHERE account_id = a.id)) END
        ) < $1 AND coalesce({ENDS_SQL} < $1, true) ORDER BY id LIMIT $2"""
)
_ERASE_HOLDERS = Write[list[int]](
    """UPDATE web_players SET username = 'erased:' || account_id, holder_box = '', born_digest = ''
       WHERE account_id = ANY ($1)"""
)
_CLOSE = Write[list[int], datetime](
    "UPDATE accounts SET closed_at = coalesce(closed_at, $2), pin_hash = '' WHERE id = ANY ($1)"
)

_Due = tuple[list[int], dict[PersonalColumn, list[int]]]


def columns() -> list[PersonalColumn]:
    return [*personal_columns.SHARED, *(column for game in GAMES.values() for column in game.personal)]


@dataclass(frozen=True)
class _Erase(Command[_Due, Counter[str]]):
    """Some of what is due. It answers with how many rows of each table."""

    actor: str

    async def load(self, tx: Loader) -> _Due:
        if tx.settings.erase_after_days is None:
            return [], {}
        before = tx.now - timedelta(days=tx.settings.erase_after_days)
        await tx.lock(map(locks.account, await tx.all(_DUE_ACCOUNTS(before, _AT_ONCE))))
        accounts = [
            one for one in await tx.all(_DUE_ACCOUNTS(before, _AT_ONCE)) if tx.holds(locks.account(one))
        ]
        return accounts, {column: await tx.all(column.due(before, _AT_ONCE)) for column in columns()}

    def decide(self, due: _Due, plan: Plan) -> Counter[str]:
        accounts, rows = due
        if accounts:
            plan.write(_ERASE_HOLDERS(accounts))
            plan.write(_CLOSE(accounts, plan.now))
        for account_id in accounts:
            seats.vacate(plan, account_id)
        for column, ids in rows.items():
            if ids:
                plan.write(column.erase(ids))
        erased = +Counter(
            {_ACCOUNTS: len(accounts)} | {column.table: len(ids) for column, ids in rows.items()}
        )
        if erased:
            trail.record(
                plan, "details-erased", self.actor, None, after_days=plan.settings.erase_after_days, **erased
            )
        return erased


class EraseDaily(Command[_Due, datetime]):
    async def load(self, tx: Loader) -> _Due:
        return await _Erase("system").load(tx)

    def decide(self, due: _Due, plan: Plan) -> datetime:
        return plan.now if _Erase("system").decide(due, plan) else plan.now + _EVERY


async def erase_now(store: Store) -> Counter[str]:
    if store.settings.erase_after_days is None:
        raise Refusal("no-erasure-time", "Set erase_after_days first. Without it, personal details are kept.")
    total = Counter[str]()
    while erased := await run(store, _Erase("command-line")):
        total += erased
    return total
