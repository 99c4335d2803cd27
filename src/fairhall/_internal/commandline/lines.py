"""Text files and standard input, a line at a time, as editors and Windows really save them."""

import codecs
import io
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import cast

from fairhall._internal.refusals import Malformed, Refusal

MOST_LINE_CHARACTERS = 16 * 1024 * 1024


def answer_each(file: str, answer: Callable[[str], str]) -> None:
    """Print an answer for each line that is not blank. The first bad line stops it, and is named."""
    for number, line in numbered(file):
        try:
            sys.stdout.write(answer(line) + "\n")
        except Refusal as refusal:
            raise Malformed(refusal.code, f"line {number}: {refusal.sentence}") from None
        sys.stdout.flush()  # A program may be waiting for this answer before it sends the next line.


def _open(file: str) -> io.BufferedReader:
    try:
        return cast(io.BufferedReader, sys.stdin.buffer) if file == "-" else Path(file).open("rb")
    except OSError as error:
        raise Malformed("unreadable", f"Cannot read {file}: {error.strerror}.") from None


def numbered(file: str) -> Iterator[tuple[int, str]]:
    with _open(file) as raw:
        wide = raw.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        text = io.TextIOWrapper(raw, "utf-16" if wide else "utf-8", errors="replace")
        for number, line in enumerate(iter(lambda: text.readline(MOST_LINE_CHARACTERS + 1), ""), 1):
            if len(line) > MOST_LINE_CHARACTERS:
                raise Malformed(
                    "too-large", f"line {number}: A line is at most {MOST_LINE_CHARACTERS:,} characters."
                )
            # Files joined end to end keep a byte order mark at each join.
            if content := line.lstrip("\ufeff").strip():
                yield number, content
