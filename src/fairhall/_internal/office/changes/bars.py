"""Lifting a bar before its term. Someone who asked to be kept out cannot be let back in early by anyone."""

from fairhall._internal.office.changes.drafts import Approved, Draft, Effect
from fairhall._internal.people import exclusion_ends, register, register_changes
from fairhall._internal.people.register import Entry
from fairhall._internal.refusals import NotFound, Refusal
from fairhall._internal.store.pipeline import Loader, Step
from fairhall._internal.venues.venues import OPERATOR


async def draft_lifting(tx: Loader, entry_id: int) -> Draft:
    """A change goes on the trail, so it names the entry and not the person."""
    term = exclusion_ends.in_words(OPERATOR.local((await _bar(tx, entry_id)).ends_at))
    effect = Effect("Barred", term.capitalize(), "Until now")
    return Draft(
        kind="lift-bar",
        title=f"Lift the bar in entry {entry_id} of the register",
        venue_id=None,
        effects=[effect],
        new={"entry": entry_id},
    )


async def apply_lifting(tx: Loader, change: Approved) -> Step[None]:
    return await register_changes.lift(tx, await _bar(tx, change.new["entry"]))


async def _bar(tx: Loader, entry_id: int) -> Entry:
    entry = await register.by_id(tx, tx.keys, entry_id)
    if entry is None or entry.ends_at <= tx.now:
        raise NotFound("unknown-entry", f"No entry {entry_id} of the register is in force.")
    if entry.kind != "barred":
        raise Refusal("voluntary-exclusion", "This person asked to be kept out, and nobody can shorten that.")
    return entry
