"""Whether a deposit may be taken. A new web account is no way round an old one's exclusion or limits.

That is judged at the first deposit, when a counter has seen ID. Anyone can register in another's name, so an old
account counts only if a counter has funded it or taken its exclusion.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fairhall._internal.accounts import holds, protection
from fairhall._internal.accounts.accounts import Account
from fairhall._internal.accounts.protection import Limit, Protection
from fairhall._internal.people import exclusions, holders, name_doubts, names
from fairhall._internal.people.holders import WebAccount
from fairhall._internal.people.identities import Identity
from fairhall._internal.people.name_doubts import Question
from fairhall._internal.people.names import Match
from fairhall._internal.refusals import Refusal
from fairhall._internal.store.pipeline import Loader, Plan
from fairhall._internal.store.sql import Write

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
    async def load(cls, tx: Loader, account: Account, person: Identity | None) -> "DepositCheck":
        """The caller holds the locks of the person, who is the holder if it is a web account."""
        if person:
            await exclusions.require_unlisted(tx, person, account.id, is_holder=account.kind == "web")
        own = await _protection(tx, account, account.id)
        web = await holders.of(tx, tx.keys, account.id) if account.kind == "web" else None
        if web is None or web.is_funded:
            return cls(account.id, own)
        others = await _other_accounts(tx, account, web)
        funded = [(other, guard) for other, guard in others if other.is_funded]
        last, earlier = max(funded, key=lambda pair: pair[0].closed_at or tx.now, default=(None, None))
        return cls(
            account.id, own, [guard for _, guard in others], earlier, last is not None and not last.closed_at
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


async def _protection(tx: Loader, at_counter: Account, account_id: int) -> Protection:
    return await protection.read(tx, account_id, at_counter.venue, tx.now)


async def _other_accounts(
    tx: Loader, account: Account, own: WebAccount
) -> list[tuple[WebAccount, Protection]]:
    """A supervisor is asked about a near name only if the answer would change something."""
    found = []
    for other in await holders.born_on(tx, tx.keys, [own.holder.born_on]):
        match = names.compare(other.holder.name, own.holder.name)
        if (
            other.id == own.id
            or match is Match.DIFFERENT
            or not (other.is_funded or other.excluded_in_person)
        ):
            continue
        guard = await _protection(tx, account, other.id)
        matters = guard.excluded_until or (other.is_funded and (guard.limits or not other.closed_at))
        question = Question(f"the holder of account {other.number}", other.holder.name, own.holder.name)
        if match is Match.SAME or (matters and await name_doubts.is_same(tx, question)):
            found.append((other, guard))
    return found
