"""A change waits here for its second person, who may be at the same screen or another."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal

from pydantic import TypeAdapter

from fairhall._internal.accounts import holds
from fairhall._internal.office.changes import adjustments, corrections, settings
from fairhall._internal.office.changes.drafts import Approved, Draft, Effect, Kind
from fairhall._internal.refusals import NotFound, Refusal
from fairhall._internal.store import trail
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.receipts import Retry
from fairhall._internal.store.retries import repeatable
from fairhall._internal.venues import logins, staff
from fairhall._internal.venues.logins import Login
from fairhall._internal.venues.staff import Staff
from fairhall._internal.venues.venues import OPERATOR, Venue

State = Literal["waiting", "applied", "declined", "withdrawn"]

_APPLY: dict[Kind, Callable[[Tx, Store, Approved], Awaitable[None]]] = {
    "terms": settings.apply_terms,
    "offer": settings.apply_offer,
    "lapsing": settings.apply_lapsing,
    "adjustment": adjustments.apply_adjustment,
    "reversal": corrections.apply_reversal,
}
_DRAFT = TypeAdapter(Draft)


@dataclass(frozen=True)
class Change:
    id: int
    kind: Kind
    title: str
    effects: list[Effect]
    warnings: list[str]
    reason: str
    state: State
    proposed_by_id: int
    proposed_by: str
    proposed_at: datetime
    decided_by: str | None


@repeatable
async def propose(
    store: Store,
    retry: Retry,
    first: Staff,
    drawn_up: Callable[[Tx], Awaitable[Draft]],
    reason: str,
    login: Login | None,
) -> Change:
    second = await logins.at_the_same_screen(store, first, login) if login else None
    async with store.transaction() as tx:
        draft = await drawn_up(tx)
        first.reach(draft.venue_id)
        change_id = await tx.fetchval(
            "INSERT INTO changes (draft, venue_id, reason, proposed_by) VALUES ($1, $2, $3, $4) RETURNING id",
            _DRAFT.dump_python(draft, mode="json"),
            draft.venue_id,
            reason,
            first.id,
        )
        if second:
            await _decide(tx, store, second, change_id, approved=True)
        elif first.venue is None and await _is_being_set_up(tx, draft):
            await _settle(tx, store, change_id, draft, reason, first, None, "applied")
        else:
            if draft.held_cents:
                await holds.place(tx, change_id, draft.new["account_id"], draft.held_cents)
            await _record(tx, "change-proposed", change_id, draft, reason, first, None)
        return await keep(tx, store.keys, retry, await _get(tx, change_id))


async def decide(store: Store, member: Staff, change_id: int, approved: bool) -> Change:
    """Its proposer can only withdraw it."""
    async with store.transaction() as tx:
        await _decide(tx, store, member, change_id, approved)
        return await _get(tx, change_id)


async def listed(db: Reader, venue_id: int | None, waiting: bool, before: int, limit: int) -> list[Change]:
    condition = """($1::bigint IS NULL OR c.venue_id = $1) AND (state = 'waiting') = $2 AND c.id < $3
       ORDER BY c.id DESC LIMIT $4"""
    return await _select(db, condition, venue_id, waiting, before or 2**62, limit)


async def _decide(tx: Tx, store: Store, member: Staff, change_id: int, approved: bool) -> None:
    row = await tx.fetchrow("SELECT * FROM changes WHERE id = $1 FOR UPDATE", change_id)
    if row is None:
        raise NotFound("unknown-change", f"There is no change {change_id}.")
    first = await staff.get(tx, row["proposed_by"])
    state: State = "applied" if approved else "withdrawn" if member.id == first.id else "declined"
    if state != "withdrawn":
        logins.require_senior_second(first, member, row["venue_id"])
    if (row["state"], row["decided_by"]) == (state, member.id):
        return
    if row["state"] != "waiting":
        raise Refusal("already-decided", f"This change has already been {row['state']}.")
    if approved and not first.active:
        raise Refusal("proposer-suspended", f"{first.name}, who proposed this, has been suspended.")
    await _settle(
        tx, store, change_id, _DRAFT.validate_python(row["draft"]), row["reason"], first, member, state
    )


async def _settle(
    tx: Tx,
    store: Store,
    change_id: int,
    draft: Draft,
    reason: str,
    first: Staff,
    second: Staff | None,
    state: State,
) -> None:
    if state == "applied":
        if draft.kind not in ("adjustment", "reversal"):
            await locking.take_task(tx, locking.Task.SETTINGS)  # So that each sees if it was overtaken.
        await _APPLY[draft.kind](tx, store, Approved(change_id, first.actor, draft.new))
    await holds.lift(tx, change_id)
    await tx.execute(
        "UPDATE changes SET state = $2, decided_by = $3, decided_at = steady_clock() WHERE id = $1",
        change_id,
        state,
        second and second.id,
    )
    await _record(tx, f"change-{state}", change_id, draft, reason, first, second)


async def _record(
    tx: Tx, kind: str, change_id: int, draft: Draft, reason: str, first: Staff, second: Staff | None
) -> None:
    await trail.record(
        tx,
        kind,
        first.actor,
        draft.venue_id,
        change_id=change_id,
        change=draft.title,
        effects=list(map(asdict, draft.effects)),
        reason=reason,
        second=second and second.actor,
        account_id=draft.new.get("account_id"),
    )


async def _is_being_set_up(db: Reader, draft: Draft) -> bool:
    """Until a venue has taken money, one administrator can choose its games and hours."""
    return draft.kind in ("offer", "lapsing") and not await db.fetchval(
        "SELECT EXISTS (SELECT FROM ledger_moves WHERE venue_id = $1)", draft.venue_id
    )


async def _get(db: Reader, change_id: int) -> Change:
    return (await _select(db, "c.id = $1", change_id))[0]


async def _select(db: Reader, condition: str, *arguments: object) -> list[Change]:
    rows = await db.fetch(
        f"""SELECT c.*, v AS venue, first.name AS first, second.name AS second FROM changes c
            JOIN staff first ON first.id = proposed_by LEFT JOIN staff second ON second.id = decided_by
            LEFT JOIN venues v ON v.id = c.venue_id WHERE {condition}""",
        *arguments,
    )
    return [
        Change(
            row["id"],
            (draft := _DRAFT.validate_python(row["draft"])).kind,
            draft.title,
            draft.effects,
            draft.warnings,
            row["reason"],
            row["state"],
            row["proposed_by"],
            row["first"],
            (Venue(**row["venue"]) if row["venue"] else OPERATOR).local(row["proposed_at"]),
            row["second"],
        )
        for row in rows
    ]
