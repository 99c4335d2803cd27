"""The overview and the reports."""

from codecs import BOM_UTF8
from datetime import date
from typing import Annotated

from fastapi import Depends, Path, Query
from fastapi.responses import StreamingResponse

from fairhall._internal.accounts import lookups
from fairhall._internal.http.access import TheStore
from fairhall._internal.http.downloads import ReportStore, Spool, spooled
from fairhall._internal.http.fields import VenueFilter
from fairhall._internal.http.routing import api_router
from fairhall._internal.ledger.totals import Scope
from fairhall._internal.office import reports
from fairhall._internal.office.reports import overview
from fairhall._internal.office.reports.tables import Report
from fairhall._internal.staff.callers import Bookkeeper
from fairhall._internal.venues import venues

router = api_router("Books")

ReportName = Annotated[str, Path(max_length=40, description=", ".join(reports.REPORTS))]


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
