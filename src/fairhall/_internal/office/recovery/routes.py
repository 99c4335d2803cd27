"""Releasing a held system, and confirming a clock that has jumped. The overview says when either is needed."""

import asyncio
from datetime import UTC, datetime

from pydantic import AwareDatetime, Field

from fairhall._internal.http.access import TheStore
from fairhall._internal.http.fields import Reason
from fairhall._internal.http.routing import api_router
from fairhall._internal.office.recovery import release
from fairhall._internal.office.recovery.time_confirmation import ConfirmTime
from fairhall._internal.staff import second_person
from fairhall._internal.staff.callers import Administrator
from fairhall._internal.staff.fields import Seconded
from fairhall._internal.store.pipeline import run

router = api_router("Oversight")


class Release(Seconded):
    """What was checked, for the trail."""

    note: Reason
    nothing_lost: bool = Field(
        False,
        description="The caller vouches for a clean switchover. Nothing is voided, and the epoch stays. "
        "It is refused unless the hold's `may_be_clean` is true.",
    )


class TimeConfirmation(Seconded):
    true_time: AwareDatetime = Field(
        ge=datetime(2000, 1, 1, tzinfo=UTC),
        lt=datetime(9000, 1, 1, tzinfo=UTC),
        description="By the caller's own clock. The database's must be within 15 minutes of it.",
    )


@router.post("/clock/confirmations", status_code=204)
async def confirm_time(member: Administrator, store: TheStore, body: TimeConfirmation) -> None:
    """With a second manager. Fairhall's time jumps to the clock's, for good, and play goes on."""
    pair = await second_person.pair(store, member, body.offered)
    await run(store, ConfirmTime(pair, body.true_time))


@router.post("/hold/release")
async def release_hold(member: Administrator, store: TheStore, body: Release) -> release.Released:
    """With a second manager. It voids and refunds every unfinished round, starts a new epoch, and signs everyone out.

    The first payment of each older ticket, voucher and balance then takes `identity` and `second`.
    """
    pair = await second_person.pair(store, member, body.offered)
    # Shielded, so that a release which outlasts the request's time limit still finishes.
    return await asyncio.shield(release.release(store, pair, body.note, nothing_lost=body.nothing_lost))
