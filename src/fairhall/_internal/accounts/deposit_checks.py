"""Whether a deposit may be taken. A new web account is no way round an old one's exclusion or limits.

That is judged at the first deposit, when a counter has seen ID. Anyone can register in another's name, so an old
account counts only if a counter has funded it or taken its exclusion.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from fairhall._internal.accounts import holds, protection
from fairhall._internal.accounts.accounts import Account
from fairhall._internal.accounts.protection import Limit, Protection
from fairhall._internal.refusals import Refusal
from fairhall._internal.store import locks
from fairhall._internal.store.locks import Kind
from fairhall._internal.store.pipeline import Loader, Plan
from fairhall._internal.store.sql import Query, Write


class _Earlier(NamedTuple):
    id: int
    closed_at: datetime | None


_UNFUNDED_HOLDER = Query[bytes, int, str](
    """SELECT holder_digest FROM web_players WHERE account_id = $1
       AND NOT EXISTS (SELECT FROM ledger_balances WHERE account = $2)"""
)
_EXCLUDED_IN_PERSON = Query[int, bytes](
    "SELECT account_id FROM web_players WHERE holder_digest = $1 AND excluded_in_person"
)
_LAST_FUNDED = Query[_Earlier, bytes](
    """SELECT id, closed_at FROM web_players JOIN accounts ON id = account_id
       JOIN ledger_balances ON account = 'player:' || id WHERE holder_digest = $1
       ORDER BY closed_at DESC NULLS FIRST LIMIT 1"""
)
_INHERIT = Write[int, str, int, int](
    """INSERT INTO account_limits AS l VALUES ($1, $2, $3, $4) ON CONFLICT (account_id, kind, days)
       DO UPDATE SET cents = least(l.cents, $4), loosens_at = NULL"""
)


@dataclass(frozen=True)
class DepositCheck:
    account_id: int
    own: Protection
    excluded_elsewhere: Sequence[Protection] = ()
    earlier: Protection | None = None
    earlier_is_open: bool = False

    @classmethod
    async def load(cls, tx: Loader, account: Account) -> "DepositCheck":
        """It may take the person's lock, which comes after the account's and before the till's."""

        async def of(account_id: int) -> Protection:
            return await protection.read(tx, account_id, account.venue, tx.now)

        if (person := await tx.first(_UNFUNDED_HOLDER(account.id, account.ledger))) is None:
            return cls(account.id, await of(account.id))
        await tx.lock([locks.exclusive(Kind.PERSON, person.hex())])
        earlier = await tx.first(_LAST_FUNDED(person))
        return cls(
            account.id,
            await of(account.id),
            [await of(other) for other in await tx.all(_EXCLUDED_IN_PERSON(person))],
            await of(earlier.id) if earlier else None,
            earlier is not None and earlier.closed_at is None,
        )

    def admit(self, plan: Plan, cents: int) -> None:
        for other in self.excluded_elsewhere:
            other.require_room("deposit", 0)
        inherited = self._inherited()
        replace(self.own, limits=[*self.own.limits, *inherited]).require_room("deposit", cents)
        for limit in inherited:
            plan.write(_INHERIT(self.account_id, limit.kind, limit.days, limit.cents))
            plan.write(holds.GUARD(self.account_id))

    def _inherited(self) -> list[Limit]:
        if self.earlier is None:
            return []
        self.earlier.require_room("deposit", 0)
        if self.earlier_is_open:
            raise Refusal(
                "second-account", "This person already has a web account. A counter can reset its password."
            )
        if any(limit.left_cents < limit.cents for limit in self.earlier.limits):
            raise Refusal(
                "recently-closed",
                "This person closed an account whose limits still count their play. Come back later.",
            )
        return self.earlier.limits
