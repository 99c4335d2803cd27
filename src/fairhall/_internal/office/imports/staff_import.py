"""Logins from a spreadsheet. All of them are made, or none, and each person chooses their own password."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial

from fairhall._internal import sheets, text
from fairhall._internal.office.changes import queue, roster
from fairhall._internal.office.changes.drafts import Draft
from fairhall._internal.office.changes.queue import Change
from fairhall._internal.office.imports.sheet_venues import VenueFinder
from fairhall._internal.refusals import Malformed, Refusal
from fairhall._internal.staff import appointments, members
from fairhall._internal.staff.members import Role, Staff
from fairhall._internal.store import locks
from fairhall._internal.store.database import Store
from fairhall._internal.store.pipeline import Loader
from fairhall._internal.store.reader import Reader
from fairhall._internal.venues import details
from fairhall._internal.venues.venues import Venue

_COLUMNS = {
    "username": ("user", "login", "login name"),
    "name": ("full name", "staff name"),
    "role": ("post", "position", "job"),
    "venue": ("venue name", "workplace", "location"),
    "password": ("passwords", "initial password", "temporary password", "pin"),
}
_role = sheets.chooser({str(role): role for role in Role} | {"admin": Role.ADMINISTRATOR})
_EVERYWHERE = ("", "all", "allvenues", "none")


@dataclass(frozen=True)
class StaffLine:
    """A row of the sheet: the login that it would make, or why it cannot."""

    line: int
    name: str
    username: str | None
    role: Role | None
    venue: Venue | None
    is_new: bool
    errors: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class StaffImport:
    items: list[Staff]
    """The sheet's logins that now exist."""
    next: None
    added: int
    change: Change | None
    """What made them, or is waiting to. There is none if they were all there already."""


async def preview(db: Reader, data: bytes) -> list[StaffLine]:
    lines = await asyncio.to_thread(_read_sheet, data, VenueFinder(await details.listed(db)))
    return await _against_those_there(db, lines)


async def import_sheet(store: Store, admin: Staff, data: bytes) -> StaffImport:
    lines, change = await preview(store.pool, data), None
    try:
        change = await queue.propose_unkeyed(store, admin, partial(_draft, lines), "Imported from a sheet")
    except Refusal as refusal:
        if refusal.code != "no-change":
            raise
    there = await members.all_named(store.pool, [line.username for line in lines if line.username])
    added = sum(line.is_new for line in lines) if change else 0
    return StaffImport(list(there.values()), None, added, change)


async def _draft(lines: list[StaffLine], tx: Loader) -> Draft:
    await tx.lock([locks.ROSTER])
    lines = await _against_those_there(tx, lines)  # Another may have been importing the same sheet.
    sheets.require_no_errors((line.line, line.errors) for line in lines)
    invited = [
        appointments.Recruit(line.username, line.name, line.role, line.venue.id if line.venue else None)
        for line in lines
        if line.is_new and line.username and line.role
    ]
    return await roster.draft_logins(tx, invited)


async def _against_those_there(db: Reader, lines: list[StaffLine]) -> list[StaffLine]:
    there = await members.all_named(db, [line.username for line in lines if line.username])
    return [_against(line, there.get(line.username or "")) for line in lines]


def _against(line: StaffLine, member: Staff | None) -> StaffLine:
    if member is None or line.errors or not line.is_new:
        return line
    if (member.name.casefold(), member.role, member.venue_id) == (
        line.name.casefold(),
        line.role,
        line.venue and line.venue.id,
    ):
        standing = "" if member.active else " It is suspended."
        return replace(
            line,
            is_new=False,
            warnings=[*line.warnings, f"This login is already there, and is left as it is.{standing}"],
        )
    return replace(
        line,
        errors=[f"The username is taken, by {member.name}, {appointments.title(member.role, member.venue)}."],
    )


def _read_sheet(data: bytes, find: VenueFinder) -> list[StaffLine]:
    rows = sheets.read(data, _COLUMNS, optional=("venue", "password"), notes=True)
    if not rows:
        raise Malformed("row-count", "The sheet has headings, and nobody below them.")
    if row := next((row for row in rows if row.cells["password"]), None):
        raise Malformed(
            "has-passwords",
            f"line {row.line}: A sheet holds no passwords. Delete that column: each person gets a one-time code.",
        )
    lines, first_lines = [_read(row, find) for row in rows], dict[str, int]()
    for line in lines:
        if line.username and (first := first_lines.setdefault(line.username, line.line)) != line.line:
            line.errors.append(f"Line {first} has the same username.")
    return lines


def _read(row: sheets.Row, find: VenueFinder) -> StaffLine:
    cells = sheets.Cells(row)
    username, name = cells.required("username", _username), cells.required("name", sheets.one_line)
    role = cells.required("role", _role)
    is_everywhere = (
        role in (Role.ADMINISTRATOR, Role.AUDITOR) and sheets.plain(row.cells["venue"]) in _EVERYWHERE
    )
    venue = (
        None if is_everywhere else cells.required("venue", find) if role else cells.optional("venue", find)
    )
    if role and venue:
        cells.required("venue", lambda _: appointments.check_workplace(role, venue))
    shown = name or row.cells["name"][:80]
    return StaffLine(row.line, shown, username, role, venue, True, cells.errors, list(row.warnings))


def _username(typed: str) -> str:
    return text.username(sheets.one_line(typed, text.MOST_USERNAME).lower())
