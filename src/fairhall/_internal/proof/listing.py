"""Find the files of records in the paths given, however many there are."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fairhall._internal.proof import scratch
from fairhall._internal.refusals import Malformed


class Files:
    """Each file once, in the order of the paths given, and within a folder by name."""

    def __init__(self, paths: list[Path]) -> None:
        self._found = scratch.tables(
            self, "CREATE TABLE files (given, name BLOB UNIQUE); CREATE INDEX in_order ON files (given, name)"
        )
        for given, path in enumerate(paths):
            if not path.exists():
                raise Malformed("unreadable", f"There is no {path}.")
            files = _json_files(path) if path.is_dir() else [path]
            with scratch.needing_room():
                self._found.executemany(
                    "INSERT OR IGNORE INTO files (given, name) VALUES (?, ?)",
                    ((given, bytes(file)) for file in files),
                )
        if not len(self):
            raise Malformed("no-records", f"There is no .json file in {', '.join(map(str, paths))}.")

    def __len__(self) -> int:
        return int(self._found.execute("SELECT count(*) FROM files").fetchone()[0])

    def __iter__(self) -> Iterator[Path]:
        for (name,) in self._found.execute("SELECT name FROM files ORDER BY given, name"):
            yield Path(os.fsdecode(name))


def _json_files(folder: Path) -> Iterator[Path]:
    """`Path.rglob` would hold every name in memory."""
    with suppress(PermissionError), os.scandir(folder) as entries:
        for entry in entries:
            # A Mac leaves a file named ._NAME beside each that it copies to a memory stick.
            if entry.name.lower().endswith(".json") and not entry.name.startswith("."):
                yield folder / entry.name
            if entry.is_dir(follow_symlinks=False):
                yield from _json_files(folder / entry.name)
