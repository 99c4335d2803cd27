"""The overview, the close of day, reports, and looking things up."""

from codecs import BOM_UTF8
from datetime import date
from typing import Annotated

from fastapi import Depends, Path, Query
from fastapi.responses import StreamingResponse

from fairhall._internal.accounts import lookups
from fairhall._internal.http.access import TheStore
from fairhall._internal.http.downloads import LongStore, ReportStore, Spool, spooled
from fairhall._internal.http.fields import Body, Cursor, Day, Limit, Name, Page, PathId, VenueFilter, page
from fairhall._internal.http.routing import api_router
from fairhall._internal.ledger.totals import Scope
from fairhall._internal.office import days, histories, overview, reports
from fairhall._internal.office.reports.tables import Report
from fairhall._internal.refusals import Malformed
from fairhall._internal.staff.callers import Bookkeeper, Manager
from fairhall._internal.venues import venues

router = api_router("Books")

ReportName = Annotated[str, Path(max_length=40, description=", ".join(reports.REPORTS))]
Subject = Annotated[int | None, Query(ge=1, le=2**53)]


class Close(Body):
    """The day is named, so that a repeat cannot close the next one."""

    business_day: Day


class Lookup(Body):
    """An account or control number, a web username, a ticket as `12-345`, `draw 8`, `game 21`, `round 67` or a date."""

    query: Name


async def _scope(
    member: Bookkeeper,
    store: TheStore,
    first: Annotated[
        date | None, Query(alias="from", description="A business day. Without it, the beginning.")
    ] = None,
    last: Annotated[date | None, Query(alias="to", description="A business day. Without it, now.")] = None,
    venue_id: VenueFilter = None,
) -> Scope:
    if venue_id := member.reach(venue_id):
        await venues.get(store.pool, venue_id)
    return reports.scope(first, last, venue_id)


Asked = Annotated[Scope, Depends(_scope)]


async def _report(member: Bookkeeper, store: TheStore, name: ReportName, scope: Asked) -> Report:
    report = await reports.for_reader(store.pool, reports.named(name), scope, member)
    if report.names_players:
        await lookups.note(store, member, None, subject=f"The report {name}")
    return report


Named = Annotated[Report, Depends(_report)]


@router.get("/overview")
async def read_overview(
    member: Bookkeeper, store: TheStore, venue_id: VenueFilter = None
) -> overview.Overview:
    return await overview.overview(store, member.reach(venue_id))


@router.get("/venues/{venue_id}/day")
async def read_day(member: Bookkeeper, store: TheStore, venue_id: PathId) -> days.Day:
    """The open business day, and what closing it now would do."""
    member.reach(venue_id)
    return await days.present(store, venue_id)


@router.post("/venues/{venue_id}/closes")
async def close_day(member: Manager, store: LongStore, venue_id: PathId, body: Close) -> days.ClosedDay:
    """It is done once. The same day again gives the same answer."""
    return await days.close(store, member, venue_id, body.business_day)


@router.get("/venues/{venue_id}/closes")
async def list_closes(
    member: Bookkeeper, store: TheStore, venue_id: PathId, cursor: Cursor = 0, limit: Limit = 20
) -> Page[days.ClosedDay]:
    """Newest first."""
    member.reach(venue_id)
    return page(await days.listed(store.pool, venue_id, cursor, limit + 1), limit, lambda closed: closed.id)


@router.get("/reports/{name}")
async def read_report(scope: Asked, store: ReportStore, report: Named) -> reports.Table:
    return await reports.table(store, report, scope)


@router.get(
    "/reports/{name}/csv", response_class=StreamingResponse, responses={200: {"content": {"text/csv": {}}}}
)
async def download_report(
    scope: Asked, store: ReportStore, name: ReportName, report: Named, file: Spool
) -> StreamingResponse:
    file.write(BOM_UTF8)  # Without it, Excel does not read UTF-8.
    saved_as = await reports.file_name(store.pool, name, scope)
    return StreamingResponse(
        await spooled(reports.as_csv(store, report, scope), file),
        media_type="text/csv",
        headers={"Content-Disposition": f'attachment; filename="{saved_as}"'},
    )


@router.post("/lookups")
async def look_up(member: Bookkeeper, store: TheStore, body: Lookup) -> histories.History:
    """Each look-up goes on the trail."""
    return await histories.find(store, member, body.query)


@router.get("/transactions")
async def list_transactions(
    member: Bookkeeper,
    store: TheStore,
    account_id: Subject = None,
    round_id: Subject = None,
    cursor: Cursor = 0,
    limit: Limit = 50,
) -> Page[histories.Posting]:
    """An account's or a round's, newest first."""
    if (account_id is None) == (round_id is None):
        raise Malformed("malformed", "Give account_id or round_id.")
    found = await histories.postings(store.pool, member, account_id, round_id, cursor, limit + 1)
    if account_id and found:
        await lookups.note_once(store, member, account_id)
    return page(found, limit, lambda posting: posting.cursor)
