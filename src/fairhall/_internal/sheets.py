"""CSV files as spreadsheets save them, read into rows with named columns."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from fairhall._internal.refusals import Malformed, Refusal

T = TypeVar("T")

MOST_BYTES = 1 << 20

Columns = Mapping[str, Collection[str]]
"""Each column's name, and the other headings that it goes by."""

_Lines = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class Row:
    line: int
    cells: Mapping[str, str]

    def read(self, column: str, reader: Callable[[str], T]) -> T:
        """A cell that must be filled. A refusal names its line and column."""
        if not self.cells[column]:
            raise Malformed("empty-cell", f"line {self.line}: The {column} is missing.")
        try:
            return reader(self.cells[column])
        except Refusal as refusal:
            raise Malformed(refusal.code, f"line {self.line}, {column}: {refusal.sentence}") from None


def read(data: bytes, columns: Columns, optional: Collection[str] = ()) -> list[Row]:
    """Titles above the headings, blank rows, repeated headings and other columns are passed over."""
    text = _decode(data)
    names = {plain(heading): name for name, others in columns.items() for heading in (name, *others)}
    fewest_missing = required = [name for name in columns if name not in optional]
    for separator in ",;\t|":
        lines = _lines(text, separator)
        for line, cells in lines:
            found = [names.get(plain(cell)) for cell in cells]
            if not (missing := [name for name in required if name not in found]):
                if twice := [name for name in columns if found.count(name) > 1]:
                    raise Malformed("headings", f"line {line}: Two columns give the {twice[0]}.")
                return list(_rows(lines, cells, found, columns))
            fewest_missing = min(fewest_missing, missing, key=len)
    raise Malformed(
        "headings", f"No row has the headings {', '.join(required)}. Missing: {', '.join(fewest_missing)}."
    )


def plain(words: str) -> str:
    """Without case, spacing or punctuation. A cent sign stays, since it changes what the figures mean."""
    return re.sub(r"[^\w¢]|_", "", words.casefold())


def _decode(data: bytes) -> str:
    if len(data) > MOST_BYTES:
        raise Malformed("too-large", f"A sheet is at most {MOST_BYTES:,} bytes.")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")  # What Excel's plain CSV is, in English and French.
    if "\0" in text:
        raise Malformed("not-csv", "This is not a CSV file. In the spreadsheet, save it as CSV UTF-8.")
    return text


def _lines(text: str, separator: str) -> _Lines:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise Malformed("not-csv", f"line {line}: This is not CSV ({error}).") from None


def _rows(lines: _Lines, headings: list[str], found: list[str | None], columns: Columns) -> Iterator[Row]:
    width = max(place for place, heading in enumerate(headings, 1) if heading)
    for line, cells in lines:
        if not any(cells) or cells == headings:
            continue
        if any(cells[width:]):
            raise Malformed(
                "extra-cell",
                f"line {line}: A cell has no heading. Put quotes round a value that has a comma.",
            )
        filled = {name: cell for name, cell in zip(found, cells, strict=False) if name}
        yield Row(line, dict.fromkeys(columns, "") | filled)
