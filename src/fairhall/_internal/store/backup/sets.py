"""A set is one base backup, the write-ahead log from then on, and the key file. It needs no other set.

Sets are kept as FOLDER/fairhall-SERIES/NUMBER-TIME/, and each data folder writes a series of its own.
"""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from fairhall._internal.refusals import Malformed
from fairhall._internal.store.backup import passphrases
from fairhall._internal.store.backup.envelope import Reader, damaged

SECRET, ABOUT, BASE, LOG = "secret.json", "about", "base", "log"
"""Its files. `BASE` takes its name last, once the log reaches far enough to restore it."""
ABOUT_FRAME, TAR_FRAME, LOG_FRAME, MOMENT_FRAME = b"A", b"B", b"L", b"W"
SERIES_PREFIX = "fairhall-"

_NAME = re.compile(r"(\d+)-(\d{4}-\d\d-\d\d)T\d{6}Z")


class About(BaseModel):
    key_file: str = Field(repr=False)
    passwords: dict[str, str] = Field(repr=False)
    segment_bytes: int


def listed(series: Path) -> list[Path]:
    """Oldest first. They go by number, because a clock can be wrong."""
    found = [entry for entry in series.iterdir() if _NAME.fullmatch(entry.name)] if series.is_dir() else []
    return sorted(found, key=_number)


def next_in(series: Path) -> Path:
    number = max(map(_number, listed(series)), default=0) + 1
    return series / f"{number:06}-{datetime.now(UTC):%Y-%m-%dT%H%M%SZ}"


def _number(one: Path) -> int:
    return int(one.name.partition("-")[0])


def day(one: Path) -> str:
    return one.name.partition("-")[2].partition("T")[0]


def is_whole(one: Path) -> bool:
    return (one / BASE).is_file()


def size(one: Path) -> int:
    return sum(file.stat().st_size for file in one.iterdir())


def newest(folder: Path) -> Path:
    """The set to restore from a backup folder, a series or a set."""
    if is_whole(folder):
        return folder
    candidates = [folder, *sorted(folder.glob(f"{SERIES_PREFIX}*"))]
    found = [whole[-1] for series in candidates if (whole := list(filter(is_whole, listed(series))))]
    if not found:
        raise Malformed("not-a-backup", f"There is no finished backup in {folder}.")
    if len(found) > 1:
        written = sorted(((one / LOG).stat().st_mtime, one.parent) for one in found)
        choices = "; ".join(
            f"{series}, last written {datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M:%S} UTC"
            for at, series in reversed(written)
        )
        raise Malformed(
            "several-backups",
            f"{folder} holds the backups of more than one data folder. Name one: {choices}.",
        )
    return found[0]


def unlock(one: Path, ask_passphrase: Callable[[], str]) -> str:
    try:
        stored = passphrases.Secret.model_validate_json((one / SECRET).read_bytes())
    except ValidationError:
        raise damaged(f"{SECRET} has changed") from None
    if stored.private_box is None:
        return stored.secret.hex()
    return passphrases.open_secret(stored.secret, stored.private_box, ask_passphrase())


def read_about(one: Path, secret: str) -> About:
    with (one / ABOUT).open("rb") as file:
        return About.model_validate_json(b"".join(data for _, data in Reader(file, secret).frames()))
