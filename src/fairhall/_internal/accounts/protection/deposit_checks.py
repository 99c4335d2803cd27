"""Whether an account's own protections allow a deposit. A new web account is no way round an old one's limits.

That is judged at the first deposit, when a counter has seen ID. Anyone can register in another's name, so an old
account counts only if it has been funded.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fairhall._internal.accounts import disputed_sums
from fairhall._internal.accounts.accounts import Account
from fairhall._internal.accounts.protection import protection
from fairhall._internal.accounts.protection.protection import Limit, Protection
from fairhall._internal.people import name_doubts, registrants, shown_ids
from fairhall._internal.people.name_doubts import InDoubt, Question
from fairhall._internal.people.names import Match
from fairhall._internal.people.registrants import WebAccount
from fairhall._internal.people.shown_ids import ShownId
from fairhall._internal.refusals import Refusal
from fairhall._internal.store.pipeline import Loader, Plan
from fairhall._internal.store.sql import Write

_INHERIT = Write[int, str, int, int](
    """INSERT INTO account_limits AS l (account_id, kind, days, cents) VALUES ($1, $2, $3, $4)
       ON CONFLICT (account_id, kind, days) DO UPDATE SET cents = least(l.cents, $4), loosens_at = NULL"""
)


@dataclass(frozen=True)
class DepositCheck:
    account_id: int
    own: Protection
    earlier: Protection | None = None
    earlier_is_open: bool = False
    doubt: Question | None = None
    """A near name on another account, which no supervisor has decided."""

    @classmethod
    async def load(cls, tx: Loader, account: Account, ids: Sequence[ShownId]) -> "DepositCheck":
        """The caller holds the locks of the person, who is the holder if it is a web account."""
        own = await _protection(tx, account, account.id)
        web = await registrants.of(tx, tx.keys, account.id) if account.kind == "web" else None
        if web is None or web.is_funded:
            return cls(account.id, own)
        funded, doubt = await _other_accounts(tx, account, web, ids)
        last, earlier = max(funded, key=lambda pair: pair[0].closed_at or tx.now, default=(None, None))
        return cls(
            account_id=account.id,
            own=own,
            earlier=earlier,
            earlier_is_open=last is not None and not last.closed_at,
            doubt=doubt,
        )

    def require_no_doubt(self) -> None:
        if self.doubt:
            raise InDoubt(self.doubt)

    def admit(self, plan: Plan, cents: int) -> None:
        self.require_no_doubt()
        inherited = self._inherited()
        replace(self.own, limits=[*self.own.limits, *inherited]).require_room("deposit", cents)
        for limit in inherited:
            plan.write(_INHERIT(self.account_id, limit.kind, limit.days, limit.cents))
            plan.write(disputed_sums.GUARD(self.account_id))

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
    tx: Loader, account: Account, own: WebAccount, ids: Sequence[ShownId]
) -> tuple[list[tuple[WebAccount, Protection]], Question | None]:
    """The person's funded web accounts. A supervisor is asked about a near name only if it would change something."""
    alike = await shown_ids.alike(tx, tx.keys, [shown.person for shown in ids])
    matches = [(shown.account_id, match) for found in alike for shown, match in found if shown.is_web]
    found: list[tuple[WebAccount, Protection]] = []
    for other_id in sorted({other_id for other_id, _ in matches} - {own.id}):
        other = await registrants.of(tx, tx.keys, other_id)
        if other is None or not other.is_funded:
            continue
        guard = await _protection(tx, account, other.id)
        matters = guard.limits or not other.closed_at
        question = Question(
            whose=f"the holder of account {other.number}", known=other.holder.name, given=own.holder.name
        )
        is_same: bool | None = (other_id, Match.SAME) in matches
        if matters and not is_same:
            is_same = await name_doubts.decision(tx, tx.keys, question)
        if is_same is None:
            return found, question
        if is_same:
            found.append((other, guard))
    return found, None
