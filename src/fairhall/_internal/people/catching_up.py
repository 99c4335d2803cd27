"""What the migration to schema 0015 leaves to the server, because it takes the key file. It is done before serving."""

from datetime import datetime
from typing import NamedTuple

from fairhall._internal.people import binding, exclusions, register, register_changes, shown_ids
from fairhall._internal.people.identities import Identity
from fairhall._internal.people.name_doubts import Asker
from fairhall._internal.people.shown_ids import ShownId
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Composite, Loader, Plan, Step, run
from fairhall._internal.store.sql import Query, Write

_AT_ONCE = 500


class _OldId(NamedTuple):
    id: int
    account_id: int
    place: str
    box: bytes
    at: datetime
    staff_id: int
    venue_id: int | None


class _OldExclusion(NamedTuple):
    account_id: int
    excluded_until: datetime


_IS_BEHIND = Query[bool](
    """SELECT EXISTS (SELECT FROM old_ids) OR EXISTS (SELECT FROM old_self_exclusions)
           OR EXISTS (SELECT FROM exclusions WHERE person_box <> '' AND letters IS NULL)"""
)
_OLD_IDS = Query[_OldId, int](
    "SELECT id, account_id, place, box, at, staff_id, venue_id FROM old_ids ORDER BY id LIMIT $1"
)
_DROP_IDS = Write[int]("DELETE FROM old_ids WHERE id <= $1")
_OLD_EXCLUSION = Query[_OldExclusion](
    "SELECT account_id, excluded_until FROM old_self_exclusions JOIN accounts ON id = account_id LIMIT 1"
)
_DROP_EXCLUSION = Write[int]("DELETE FROM old_self_exclusions WHERE account_id = $1")


async def finish(store: Store) -> None:
    while await store.pool.one(_IS_BEHIND()):
        await run(store, _CatchUp())


class _CatchUp(Composite[None]):
    """One batch. The IDs come first, so that the entries find them."""

    def locks(self) -> list[Lock]:
        return [exclusions.LOCK]

    async def load(self, tx: Loader) -> Step[None]:
        return await _keep_ids(tx) or await _bind_entries(tx) or await _enrol_one(tx) or (lambda _: None)


async def _keep_ids(tx: Loader) -> Step[None] | None:
    rows = await tx.all(_OLD_IDS(_AT_ONCE))

    def decide(plan: Plan) -> None:
        for row in rows:
            person, seen_by = (
                Identity.opened(plan.keys, row.place, row.box),
                Asker(row.staff_id, row.venue_id),
            )
            is_web = row.place.startswith("holder")
            shown_ids.insert(plan, ShownId(row.account_id, person, seen_by, is_web=is_web), row.at)
        plan.write(_DROP_IDS(rows[-1].id))

    return decide if rows else None


async def _bind_entries(tx: Loader) -> Step[None] | None:
    entries = await register.unindexed(tx, tx.keys, _AT_ONCE)
    bind_accounts = await binding.bind(tx, entries, asker=None)

    def decide(plan: Plan) -> None:
        for entry in entries:
            plan.write(register.indexing(plan.keys, entry))
        bind_accounts(plan)

    return decide if entries else None


async def _enrol_one(tx: Loader) -> Step[None] | None:
    if (old := await tx.first(_OLD_EXCLUSION())) is None:
        return None
    owner, enrolled = shown_ids.owner(await shown_ids.of_account(tx, tx.keys, old.account_id)), None
    if owner and old.excluded_until > tx.now:
        enrolled = await register_changes.of_self_excluded(
            tx, owner, old.excluded_until, actor="system", venue_id=None
        )

    def decide(plan: Plan) -> None:
        if enrolled:
            enrolled.record(plan)
        plan.write(_DROP_EXCLUSION(old.account_id))

    return decide
