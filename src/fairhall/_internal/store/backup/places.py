"""Where automatic backups go: a folder that was chosen, or until then one beside the data."""

import os
import shutil
import tempfile
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from fairhall._internal.refusals import Malformed, Unavailable
from fairhall._internal.store.backup.passphrases import KeyPair

RESERVE_BYTES = 2**30
"""Backups and trial restores leave this much of the data's disk to play."""


class Choice(BaseModel):
    model_config = ConfigDict(frozen=True)

    folder: Path
    mount_point: Path
    """Where its disk was mounted. An unmounted disk leaves an empty folder behind, which must not be taken for it."""
    pair: KeyPair


def examine(folder: Path, data_folder: Path) -> Path:
    """Refuse a folder that could not hold backups. Gives its mount point."""
    if not folder.is_absolute():
        raise Malformed("bad-folder", "Give the folder's whole path on the server, beginning with /.")
    try:
        if not folder.is_dir():
            raise Malformed(
                "bad-folder", f"There is no folder {folder} on the server. Mount its disk, or make it first."
            )
        if folder.resolve().is_relative_to(data_folder.resolve()):
            raise Malformed("bad-folder", f"{folder} is in the data folder, and would be lost with it.")
        with tempfile.TemporaryFile(dir=folder):
            return mount_point(folder)
    except OSError as error:
        raise Malformed("bad-folder", f"The server cannot write in {folder}: {error.strerror}.") from None


def require_present(choice: Choice) -> None:
    if not choice.folder.is_dir():
        raise Unavailable("backup-failed", f"The folder {choice.folder} is gone.")
    if mount_point(choice.folder) != choice.mount_point:
        raise Unavailable(
            "backup-failed", f"The disk of {choice.folder} is not mounted at {choice.mount_point}, as it was."
        )


def mount_point(folder: Path) -> Path:
    resolved = folder.resolve()
    return next(place for place in (resolved, *resolved.parents) if os.path.ismount(place))


def beside(data_folder: Path) -> Path:
    """Make the folder for backups that have no passphrase. They hold the keys, so it is as private as the data.

    It is inside the data folder where that is a disk of its own, which may be encrypted, or has no usable parent.
    """
    data_folder = data_folder.resolve()
    if not os.path.ismount(data_folder):
        sibling = data_folder.with_name(f"{data_folder.name}-backups")
        try:
            sibling.mkdir(mode=0o700, exist_ok=True)
        except OSError:
            pass
        else:
            if sibling.lstat().st_uid == os.geteuid() and not sibling.lstat().st_mode & 0o077:
                return sibling
    (inside := data_folder / "backups").mkdir(mode=0o700, exist_ok=True)
    return inside


def share_a_disk(one: Path, other: Path) -> bool:
    return bool(_disks(one) & _disks(other))


def _disks(folder: Path) -> set[str]:
    device = folder.stat().st_dev
    return _under(Path(f"/sys/dev/block/{os.major(device)}:{os.minor(device)}"))


def _under(device: Path) -> set[str]:
    """Linux tells which disks a partition or a logical volume is on. Elsewhere each file system counts as a disk."""
    device = device.resolve()
    if (device / "partition").exists():
        return _under(device.parent)
    return {disk for part in device.glob("slaves/*") for disk in _under(part)} or {device.name}


def room(folder: Path, data_folder: Path) -> int:
    """The bytes that may still be written there."""
    reserve = RESERVE_BYTES if folder.stat().st_dev == data_folder.stat().st_dev else 0
    return shutil.disk_usage(folder).free - reserve
