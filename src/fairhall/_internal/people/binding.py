"""An entry in the register binds every open account for which its person's ID has been shown.

A wager reads only the account's `listed_until`, which is worked out here from the entries that bind the account.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from fairhall._internal.people import name_doubts, shown_ids
from fairhall._internal.people.name_doubts import Asker, Question
from fairhall._internal.people.names import Match
from fairhall._internal.people.pacing import paced
from fairhall._internal.people.register import Entry
from fairhall._internal.people.shown_ids import ShownId
from fairhall._internal.store import events, locks
from fairhall._internal.store.pipeline import Loader, Plan, Step
from fairhall._internal.store.sql import Query, Write

_AT_ONCE = 500

_BIND = Write[int, int](
    "INSERT INTO bound_accounts (account_id, entry_id) VALUES ($1, $2) ON CONFLICT DO NOTHING"
)
_FREE = Write[int, int]("DELETE FROM bound_accounts WHERE (account_id, entry_id) = ($1, $2)")
_BOUND_BY = Query[int, int]("SELECT account_id FROM bound_accounts WHERE entry_id = $1")
_WORK_OUT_END = Write[list[int]](
    """UPDATE accounts a SET guarded = true, listed_until = (
           SELECT max(least(ends_at, lifted_at)) FROM bound_accounts JOIN exclusions e ON e.id = entry_id
           WHERE account_id = a.id
       ) WHERE id = ANY ($1)"""
)

_Pair = tuple[int, int]
"""An account's id, and an entry's."""


@dataclass
class _Reach:
    bound: set[_Pair] = field(default_factory=set)
    ruled_out: set[_Pair] = field(default_factory=set)
    doubts: dict[Question, Asker] = field(default_factory=dict)


async def bind(
    tx: Loader,
    entries: Sequence[Entry],
    *,
    asker: Asker | None,
    just_shown: ShownId | None = None,
    just_decided: Mapping[Question, bool] = {},
) -> Step[None]:
    """Bring accounts into line with these entries, and put near names to a supervisor.

    With no `asker`, a doubt is that of whoever saw the ID. `just_shown` is known to be the person of all the entries.
    """
    reach, in_force = _Reach(), [entry for entry in entries if entry.ends_at > tx.now]
    for start in range(0, len(in_force), _AT_ONCE):
        await _extend(tx, reach, in_force[start : start + _AT_ONCE], just_shown, just_decided)
    freed = reach.ruled_out - reach.bound
    work_out_ends = await _work_out_ends(tx, {account_id for account_id, _ in reach.bound | freed})

    def decide(plan: Plan) -> None:
        for pair in reach.bound:
            plan.write(_BIND(*pair))
        for pair in freed:
            plan.write(_FREE(*pair))
        work_out_ends(plan)
        for question, seen_by in reach.doubts.items():
            name_doubts.ask(plan, asker or seen_by, question, is_player_here=False)

    return decide


async def follow_lifting(tx: Loader, entry_id: int) -> Step[None]:
    """Its step comes after the entry has been changed."""
    return await _work_out_ends(tx, await tx.all(_BOUND_BY(entry_id)))


async def _extend(
    tx: Loader,
    reach: _Reach,
    entries: Sequence[Entry],
    just_shown: ShownId | None,
    just_decided: Mapping[Question, bool],
) -> None:
    found = await shown_ids.alike(tx, tx.keys, [entry.person for entry in entries])
    same = [(entry, just_shown) for entry in entries if just_shown]
    near = []
    async for entry, shown, match in paced(
        (entry, *pair) for entry, alike in zip(entries, found, strict=True) for pair in alike
    ):
        if match is Match.SAME:
            same.append((entry, shown))
        else:
            near.append(
                (entry, shown, entry.question(shown.person, shown.account_id if shown.is_web else None))
            )
    decided = await name_doubts.decisions(tx, tx.keys, [question for *_, question in near]) | {**just_decided}
    same += [(entry, shown) for entry, shown, question in near if decided.get(question)]
    ruled_out = [(entry, shown) for entry, shown, question in near if just_decided.get(question) is False]
    reach.bound |= await _with_other_accounts(tx, same)
    reach.ruled_out |= await _with_other_accounts(tx, ruled_out)
    for entry, shown, question in near:
        if question not in decided and shown.is_open and (shown.account_id, entry.id) not in reach.bound:
            reach.doubts[question] = shown.seen_by


async def _with_other_accounts(tx: Loader, found: Sequence[tuple[Entry, ShownId]]) -> set[_Pair]:
    """Each ID's own account, and any other for which that document was shown under whatever name, if they are open."""
    elsewhere = await shown_ids.with_same_document(tx, tx.keys, [shown.person for _, shown in found])
    pairs = {(shown.account_id, entry.id) for entry, shown in found if shown.is_open}
    async for entry_id, person in paced({(entry.id, shown.person) for entry, shown in found}):
        pairs |= {(other.account_id, entry_id) for other in elsewhere.get(person, []) if other.is_open}
    return pairs


async def _work_out_ends(tx: Loader, account_ids: Collection[int]) -> Step[None]:
    await tx.lock_late(map(locks.account, account_ids))

    def decide(plan: Plan) -> None:
        if account_ids:
            plan.write(_WORK_OUT_END(list(account_ids)))
        for account_id in account_ids:
            events.account_changed(plan, account_id)

    return decide
