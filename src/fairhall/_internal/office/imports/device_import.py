"""Devices from a spreadsheet. All of them are added, or none. Their pairing codes are made when they are printed."""

import asyncio
from dataclasses import dataclass, replace
from typing import get_args

from fairhall._internal import sheets
from fairhall._internal.office.imports.sheet_venues import VenueFinder
from fairhall._internal.refusals import Malformed
from fairhall._internal.store import locks
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan, run
from fairhall._internal.store.reader import Reader
from fairhall._internal.venues import details, devices
from fairhall._internal.venues.devices import Device, DeviceKind
from fairhall._internal.venues.venues import Venue

_COLUMNS = {
    "venue": ("venue name", "location"),
    "kind": ("type", "device type", "device kind"),
    "name": ("device", "device name", "label"),
}
_KINDS: tuple[DeviceKind, ...] = get_args(DeviceKind)
_kind = sheets.chooser({str(kind): kind for kind in _KINDS})


@dataclass(frozen=True)
class DeviceLine:
    """A row of the sheet: the device that it would add, or why it cannot."""

    line: int
    name: str
    kind: DeviceKind | None
    venue: Venue | None
    is_new: bool
    errors: list[str]
    warnings: list[str]

    @property
    def key(self) -> tuple[int, str]:
        return self.venue.id if self.venue else 0, self.name.casefold()


@dataclass(frozen=True)
class DeviceImport:
    items: list[Device]
    """All the sheet's devices, new or not."""
    next: None
    added: int


async def preview(db: Reader, data: bytes) -> list[DeviceLine]:
    return (await _compare(db, data))[0]


async def _compare(db: Reader, data: bytes) -> tuple[list[DeviceLine], dict[tuple[int, str], Device]]:
    """The sheet's rows, and the devices that its venues already have."""
    lines = await asyncio.to_thread(_read_sheet, data, VenueFinder(await details.listed(db)))
    there = await _there(db, lines)
    return [_against(line, there.get(line.key)) for line in lines], there


async def import_sheet(store: Store, actor: str, data: bytes) -> DeviceImport:
    return await run(store, _AddDevices(actor, data))


@dataclass(frozen=True)
class _AddDevices(Command[tuple[list[Device], list[Device]], DeviceImport]):
    actor: str
    data: bytes

    def locks(self) -> list[Lock]:
        return [locks.ROSTER]

    async def load(self, tx: Loader) -> tuple[list[Device], list[Device]]:
        lines, there = await _compare(tx, self.data)
        sheets.require_no_errors((line.line, line.errors) for line in lines)
        ids = iter(await tx.new_ids("devices", sum(line.is_new for line in lines)))
        new = [
            Device(next(ids), line.kind, line.name, False, line.venue)
            for line in lines
            if line.is_new and line.kind and line.venue
        ]
        return [there[line.key] for line in lines if not line.is_new], new

    def decide(self, state: tuple[list[Device], list[Device]], plan: Plan) -> DeviceImport:
        old, new = state
        for device in new:
            devices.insert(plan, self.actor, device)
        return DeviceImport(old + new, None, len(new))


async def _there(db: Reader, lines: list[DeviceLine]) -> dict[tuple[int, str], Device]:
    found = await devices.at_venues(db, {line.venue.id for line in lines if line.venue})
    return {(device.venue.id, device.name.casefold()): device for device in found}


def _against(line: DeviceLine, device: Device | None) -> DeviceLine:
    if device is None or line.errors:
        return line
    if device.kind == line.kind:
        return replace(
            line,
            is_new=False,
            warnings=[*line.warnings, "This device is already there, and is left as it is."],
        )
    return replace(line, errors=[f"{device.venue.name} already has a {device.kind} with this name."])


def _read_sheet(data: bytes, find: VenueFinder) -> list[DeviceLine]:
    if not (rows := sheets.read(data, _COLUMNS, notes=True)):
        raise Malformed("row-count", "The sheet has headings, and no device below them.")
    lines, first_lines = [_read(row, find) for row in rows], dict[tuple[int, str], int]()
    for line in lines:
        if not line.errors and (first := first_lines.setdefault(line.key, line.line)) != line.line:
            line.errors.append(f"Line {first} has the same name at this venue.")
    return lines


def _read(row: sheets.Row, find: VenueFinder) -> DeviceLine:
    cells = sheets.Cells(row)
    venue, kind, name = (
        cells.required("venue", find),
        cells.required("kind", _kind),
        cells.required("name", sheets.one_line),
    )
    if venue and kind:
        cells.required("kind", lambda _: devices.check_place(kind, venue))
    return DeviceLine(
        row.line, name or row.cells["name"][:80], kind, venue, True, cells.errors, list(row.warnings)
    )
