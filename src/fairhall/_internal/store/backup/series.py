"""The sets that one data folder has made. It removes no others, and writes into no other's series."""

import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from fairhall._internal.files import sync_folder, write_private
from fairhall._internal.store.backup import places, sets
from fairhall._internal.store.install.cluster import Cluster

_DAYS, _DAYS_ON_THE_DATAS_DISK = 7, 2


class _Record(BaseModel):
    stamp: tuple[int, int]
    name: str = Field(default_factory=lambda: sets.SERIES_PREFIX + secrets.token_hex(4))
    made: list[Path] = []
    without_passphrase: list[Path] = []


class Series:
    def __init__(self, cluster: Cluster, folder: Path) -> None:
        self._data_folder, self._folder, self._file = cluster.folder, folder, cluster.folder / "backups.json"
        # No copy of a file has both its inode and its time of change, so a copied data folder starts afresh.
        version = (cluster.data / "PG_VERSION").stat()
        self._record = _Record(stamp=(version.st_ino, version.st_ctime_ns))
        with suppress(FileNotFoundError, ValidationError):
            if (stored := _Record.model_validate_json(self._file.read_bytes())).stamp == self._record.stamp:
                self._record = stored

    @property
    def _path(self) -> Path:
        return self._folder.resolve() / self._record.name

    def _own(self) -> list[Path]:
        """A disk's snapshot has the same stamp and record. A twin that finds the other's set leaves the series."""
        found = sets.listed(self._path)
        if set(found) <= set(self._record.made):
            return found
        self._record = _Record(stamp=self._record.stamp)
        return []

    def add(self, *, has_passphrase: bool) -> Path:
        self._own()
        new = sets.next_in(self._path)
        self._record.made.append(new)
        if not has_passphrase:
            self._record.without_passphrase.append(new)
        self._save()
        self._path.mkdir(mode=0o700, exist_ok=True)
        new.mkdir(mode=0o700)
        sync_folder(self._path)
        sync_folder(self._folder)
        return new

    def remove_unfinished(self) -> None:
        for one in self._own():
            if not sets.is_whole(one):
                self._remove(one)

    def prune(self) -> None:
        """Keep the two newest sets, and the last of each of the latest days that have one."""
        whole = list(filter(sets.is_whole, self._own()))
        days = _DAYS_ON_THE_DATAS_DISK if places.share_a_disk(self._folder, self._data_folder) else _DAYS
        last_of_day = sorted({sets.day(one): one for one in whole}.values(), key=whole.index)
        for one in whole[:-2]:
            if one not in last_of_day[-days:]:
                self._remove(one)

    def make_room(self) -> None:
        """For another set like the newest, which is never given up."""
        whole = list(filter(sets.is_whole, self._own()))
        for one in whole[:-1]:
            if places.room(self._folder, self._data_folder) < sets.size(whole[-1]) * 1.2:
                self._remove(one)

    def remove_those_without_passphrase(self) -> None:
        for one in list(self._record.without_passphrase):
            self._remove(one)
            for emptied in (one.parent, one.parent.parent):
                with suppress(OSError):
                    emptied.rmdir()

    def _remove(self, one: Path) -> None:
        (one / sets.BASE).unlink(missing_ok=True)  # First, so that half a set is never taken for a whole one.
        with suppress(FileNotFoundError):
            shutil.rmtree(one)
        self._record.made = [kept for kept in self._record.made if kept != one]
        self._record.without_passphrase = [kept for kept in self._record.without_passphrase if kept != one]
        self._save()

    def _save(self) -> None:
        write_private(self._file, self._record.model_dump_json(), replace=True)
