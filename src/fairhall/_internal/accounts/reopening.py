"""Open a closed account again, because a game has found that it owes the player money."""

from dataclasses import replace

from fairhall._internal.accounts.accounts import Account
from fairhall._internal.people import binding, exclusions, name_doubts, shown_ids
from fairhall._internal.store import trail
from fairhall._internal.store.pipeline import Loader, Plan, Step
from fairhall._internal.store.sql import Write

_REOPEN = Write[int]("UPDATE accounts SET closed_at = NULL WHERE id = $1")


async def reopen(tx: Loader, account: Account) -> Step[None]:
    """The account is locked. It keeps its slip and its PIN.

    An exclusion binds only the accounts that are open, so one that was entered meanwhile must bind this one now.
    """
    await tx.lock_late([exclusions.SHARED_LOCK])
    bindings, doubts = [], []
    for shown in await shown_ids.of_account(tx, tx.keys, account.id):
        found = await exclusions.find(tx, tx.keys, shown.person, ending_after=tx.now)
        bindings.append(
            await binding.bind(tx, found.entries, asker=None, just_shown=replace(shown, is_open=True))
        )
        doubts += [(shown.seen_by, question) for question in found.doubts]

    def decide(plan: Plan) -> None:
        plan.write(_REOPEN(account.id))
        trail.record(plan, "account-reopened", "system", account.venue.id, account_id=account.id)
        for bind in bindings:
            bind(plan)
        for asker, question in doubts:
            name_doubts.ask(plan, asker, question)

    return decide
