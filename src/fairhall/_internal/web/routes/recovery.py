"""Releasing a restored system. The overview says whether it is held."""

from fairhall._internal.office import release
from fairhall._internal.web.access import Administrator, TheStore
from fairhall._internal.web.fields import Body, Reason
from fairhall._internal.web.routing import api_router

router = api_router("Oversight")


class Release(Body):
    """What was checked, for the trail."""

    note: Reason


@router.post("/hold/release")
async def release_hold(member: Administrator, store: TheStore, body: Release) -> release.Released:
    """Voids and refunds every unfinished round, starts a new epoch, and signs everyone out, the caller too."""
    return await release.release(store, member, body.note)
