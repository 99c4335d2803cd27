"""Staff. An auditor may read them. An administrator manages all, and a supervisor their own venue's junior staff."""

from fastapi import Request

from fairhall._internal.http.access import TheStore
from fairhall._internal.http.downloads import SHEET_BODY, LongStore
from fairhall._internal.http.fields import (
    Body,
    Cursor,
    Flag,
    Id,
    Limit,
    Name,
    Page,
    PathId,
    Secret,
    VenueFilter,
    Words,
    page,
    whole,
)
from fairhall._internal.http.routing import api_router
from fairhall._internal.office import staff_import
from fairhall._internal.staff import members
from fairhall._internal.staff.callers import Administrator, Bookkeeper, Employer
from fairhall._internal.staff.fields import LoginBody
from fairhall._internal.staff.members import Recruit, Role, Staff
from fairhall._internal.store.pipeline import run

router = api_router("Office")


class NewStaff(LoginBody):
    name: Name
    role: Role
    venue_id: Id | None = None


class StaffStanding(Body):
    active: Flag


class NewPassword(Body):
    password: Secret


@router.get("/staff")
async def list_staff(
    member: Bookkeeper,
    store: TheStore,
    q: Words = "",
    venue_id: VenueFilter = None,
    cursor: Cursor = 0,
    limit: Limit = 50,
) -> Page[members.ListedStaff]:
    found = await members.listed(store.pool, q, cursor, limit + 1, member.reach(venue_id))
    return page(found, limit, lambda one: one.id)


@router.post("/staff", status_code=201)
async def create_staff(manager: Employer, store: TheStore, body: NewStaff) -> Staff:
    """With a password that the caller chooses, so not under the safeguards. `/changes/logins` always works."""
    manager.require_manages(body.role, body.venue_id)
    recruit = Recruit(body.username, body.name, body.role, body.venue_id, body.password)
    return await members.create(store, manager.actor, recruit)


@router.post("/staff/import-previews", openapi_extra=SHEET_BODY)
async def preview_staff_import(
    _: Administrator, store: LongStore, request: Request
) -> Page[staff_import.StaffLine]:
    """Each row as it would be imported, with its errors. Columns: username, name, role and venue."""
    return whole(await staff_import.preview(store.pool, await request.body()))


@router.post("/staff/imports", status_code=201, openapi_extra=SHEET_BODY)
async def import_staff(admin: Administrator, store: LongStore, request: Request) -> staff_import.StaffImport:
    """Every row, or none. A login that is already there is left alone. The one-time codes are in `/sign-in-codes`.

    Under the safeguards, a sheet that has a privileged role waits whole in `/changes`.
    """
    return await staff_import.import_sheet(store, admin, await request.body())


@router.put("/staff/{staff_id}/standing")
async def set_staff_standing(
    manager: Employer, store: TheStore, staff_id: PathId, body: StaffStanding
) -> Staff:
    """Suspending someone signs them out at once."""
    return await run(store, members.SetActive(manager, staff_id, body.active))


@router.put("/staff/{staff_id}/password", status_code=204)
async def set_staff_password(manager: Employer, store: TheStore, staff_id: PathId, body: NewPassword) -> None:
    """Not under the safeguards. `/changes/resets` always works."""
    await members.set_password(store, manager, staff_id, body.password)
