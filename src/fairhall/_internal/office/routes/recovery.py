"""Releasing a held system. The overview says whether it is held."""

import asyncio

from pydantic import Field

from fairhall._internal.http.access import TheStore
from fairhall._internal.http.fields import Body, Reason
from fairhall._internal.http.routing import api_router
from fairhall._internal.office import release
from fairhall._internal.staff.callers import Administrator

router = api_router("Oversight")


class Release(Body):
    """What was checked, for the trail."""

    note: Reason
    nothing_lost: bool = Field(
        False,
        description="The caller vouches for a clean switchover. Nothing is voided, and the epoch stays. "
        "It is refused unless the hold's `may_be_clean` is true.",
    )


@router.post("/hold/release")
async def release_hold(member: Administrator, store: TheStore, body: Release) -> release.Released:
    """Voids and refunds every unfinished round, starts a new epoch, and signs everyone out, the caller too."""
    # Shielded, so that a release which outlasts the request's time limit still finishes.
    return await asyncio.shield(release.release(store, member, body.note, nothing_lost=body.nothing_lost))
