"""A list of excluded people, from a spreadsheet. All of it is added or none, and nobody is added twice."""

import asyncio
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import partial

from fairhall._internal import dates, sheets, text
from fairhall._internal.people import listing
from fairhall._internal.people.exclusions import Kind
from fairhall._internal.people.identities import Holder
from fairhall._internal.people.listing import Enrolee
from fairhall._internal.refusals import Malformed
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import clock
from fairhall._internal.store.database import Store
from fairhall._internal.store.pipeline import run
from fairhall._internal.venues.venues import OPERATOR

_NAME_PARTS = ("first name", "middle name", "last name")
_DATES = ("date of birth", "from", "until")
_COLUMNS = {
    "name": ("full name", "person"),
    "first name": ("given name", "given names", "forename"),
    "middle name": ("middle names",),
    "last name": ("surname", "family name"),
    "date of birth": ("born", "born on", "birth date", "dob"),
    "until": ("end", "ends", "end date", "expiry", "expiry date", "expires"),
    "from": ("start", "starts", "start date", "since"),
    "kind": ("type",),
}
_KINDS: dict[str, Kind] = dict.fromkeys(
    ("", "voluntary", "self", "selfexclusion", "selfexcluded"), "voluntary"
)
_KINDS |= dict.fromkeys(("barred", "bar", "ban", "banned", "involuntary"), "barred")
_LONG, _LONGEST = 5, 100


@dataclass(frozen=True)
class ExclusionLine:
    """A row of the sheet as it was read. A part that could not be read is null."""

    line: int
    name: str
    born_on: date | None
    kind: Kind | None
    first_day: date | None
    last_day: date | None
    errors: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class ExclusionImport:
    added: int
    passed_over: int


async def preview(store: Store, data: bytes) -> list[ExclusionLine]:
    return await asyncio.to_thread(_read_sheet, data, OPERATOR.local(await clock.now(store.pool)).date())


async def import_sheet(store: Store, admin: Staff, data: bytes) -> ExclusionImport:
    lines, now = await preview(store, data), await clock.now(store.pool)
    sheets.require_no_errors([(line.line, line.errors) for line in lines])
    enrolees = [
        Enrolee(
            Holder(line.name, line.born_on),
            line.kind,
            ends_at,
            _start_of(line.first_day) if line.first_day else None,
        )
        for line in lines
        if line.born_on
        and line.kind
        and line.last_day
        and (ends_at := _start_of(line.last_day + timedelta(1))) > now
    ]
    added = len((await run(store, listing.Enrol(admin, enrolees))).entries)
    return ExclusionImport(added, len(lines) - added)


def _start_of(day: date) -> datetime:
    return datetime.combine(day, time(), OPERATOR.zone)


def _read_sheet(data: bytes, today: date) -> list[ExclusionLine]:
    rows = sheets.read(data, _COLUMNS, optional=("name", *_NAME_PARTS, "from", "kind"))
    if not rows:
        raise Malformed("row-count", "The sheet has headings, and nobody below them.")
    day_first = dates.is_day_first(row.cells[column] for row in rows for column in _DATES)
    return [_read(row, day_first, today) for row in rows]


def _read(row: sheets.Row, day_first: bool | None, today: date) -> ExclusionLine:
    cells, warnings, day = sheets.Cells(row), list(row.warnings), partial(dates.read, day_first=day_first)
    typed = " ".join((row.cells["name"] or " ".join(row.cells[part] for part in _NAME_PARTS)).split())
    name, kind = cells.required("name", _name, typed) or "", cells.optional("kind", _kind) or "voluntary"
    born_on, first_day, last_day = (
        cells.required("date of birth", day),
        cells.optional("from", day),
        cells.required("until", day),
    )
    errors = cells.errors
    if born_on:
        cells.required("date of birth", lambda _: listing.check_birth_date(Holder(name, born_on), today))
    if first_day and first_day > today:
        errors.append("From: An exclusion cannot begin in the future. Leave it empty to begin now.")
    if last_day and last_day.year > today.year + _LONGEST:
        errors.append(f"Until: A term is at most {_LONGEST} years.")
    elif last_day and last_day < today:
        warnings.append("This exclusion is over, and is passed over.")
    elif last_day and last_day.year > today.year + _LONG and kind == "voluntary":
        warnings.append(f"This is for more than {_LONG} years, and nobody will be able to shorten it.")
    if not row.cells["kind"]:
        warnings.append("With no kind it is taken as voluntary, which nobody can shorten.")
    if day_first is not None:
        warnings.append(f"Dates in figures were read with the {'day' if day_first else 'month'} first.")
    return ExclusionLine(row.line, name, born_on, kind, first_day, last_day, errors, warnings)


def _name(typed: str) -> str:
    if len(typed) > text.MOST_NAME or not any(map(str.isalpha, typed)):
        raise ValueError(f"It has letters, and at most {text.MOST_NAME} characters")
    return text.one_line(typed)


def _kind(typed: str) -> Kind:
    if sheets.plain(typed) not in _KINDS:
        raise ValueError(f"{typed[:40]!r} is neither voluntary nor barred")
    return _KINDS[sheets.plain(typed)]
