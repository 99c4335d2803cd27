"""Where backups go and how they stand, as the database records it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from cryptography.exceptions import InvalidTag

from fairhall._internal.refusals import Unavailable
from fairhall._internal.settings import Settings
from fairhall._internal.store.backup.jobs import Report
from fairhall._internal.store.backup.places import Choice
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.secrets.keys import Keys
from fairhall._internal.store.sql import Changes, Query, Write

LAST_BACKUP_SQL = """greatest(
    (SELECT as_of FROM backups), (SELECT at FROM trail WHERE kind = 'backup-taken' ORDER BY id DESC LIMIT 1)
)"""

_OLD_LOG, _OLD_FILE = timedelta(minutes=5), timedelta(hours=26)
_PLACE = "backups"


@dataclass(frozen=True)
class BackupStatus:
    automatic: bool
    """The installation backs itself up. The demo does not, nor does one on its own PostgreSQL."""
    backup_folder: str | None
    folder_chosen: bool
    """A folder and a passphrase have been chosen."""
    backed_up_at: datetime | None
    restore_tried_at: datetime | None
    problems: dict[str, str]
    """A sentence for each of `failing`, `old`, `trial`, `unchosen` and `same-disk` that applies."""


class Row(NamedTuple):
    choice_box: bytes | None
    folder: str | None
    same_disk: bool
    as_of: datetime | None
    failure: str | None
    tried_at: datetime | None
    trial_failure: str | None
    last_backup: datetime | None
    installed_at: datetime
    now: datetime


ROW = Query[Row](
    f"""SELECT choice_box, folder, same_disk, as_of, failure, tried_at, trial_failure, {LAST_BACKUP_SQL} AS last_backup,
               created_at AS installed_at, steady_clock() AS now FROM backups, installation"""
)
_CHOOSE = Write[bytes, str, bool](
    """UPDATE backups SET choice_box = $1, folder = $2, same_disk = $3, failure = NULL, tried_at = NULL,
                          trial_failure = NULL"""
)


@dataclass(kw_only=True)
class _News:
    choice_box: bytes | None
    folder: str | None
    same_disk: bool | None
    as_of: datetime | None
    failure: str | None
    tried: bool
    trial_failure: str | None


_REPORT = Write[_News](
    """UPDATE backups SET folder = coalesce($folder, folder), same_disk = coalesce($same_disk, same_disk),
           as_of = coalesce($as_of, as_of), failure = $failure,
           tried_at = CASE WHEN $tried THEN steady_clock() ELSE tried_at END,
           trial_failure = CASE WHEN $tried THEN $trial_failure ELSE trial_failure END
       WHERE choice_box IS NOT DISTINCT FROM $choice_box"""
)


def is_automatic(settings: Settings) -> bool:
    return settings.database_url is None and not settings.demo


def seal(keys: Keys, choice: Choice) -> bytes:
    """Whoever can only write to the database cannot make a choice, and so cannot have the keys sent to them."""
    return keys.encrypt(choice.model_dump_json().encode(), _PLACE)


def unseal(keys: Keys, box: bytes) -> Choice:
    try:
        return Choice.model_validate_json(keys.decrypt(box, _PLACE))
    except (InvalidTag, ValueError):
        raise Unavailable(
            "backup-failed", "The choice of folder has been tampered with. Choose again."
        ) from None


def choose(plan: Changes, box: bytes, *, folder: str, same_disk: bool) -> None:
    plan.write(_CHOOSE(box, folder, same_disk))


def record(plan: Changes, report: Report, choice_box: bytes | None) -> None:
    """A report on a choice that has since been replaced is dropped."""
    row = _News(
        choice_box=choice_box,
        folder=report.folder,
        same_disk=report.same_disk,
        as_of=report.as_of,
        failure=report.failure,
        tried=report.tried,
        trial_failure=report.trial_failure,
    )
    plan.write(_REPORT(row))


async def read(db: Reader, settings: Settings) -> BackupStatus:
    row, automatic = await db.one(ROW()), is_automatic(settings)
    if automatic:
        problems = _problems(row)
    elif not settings.demo and row.now - (row.last_backup or row.installed_at) > _OLD_FILE:
        problems = {
            "old": "fairhall backup has not run for over 26 hours. Fairhall cannot see other tools' backups."
        }
    else:
        problems = {}
    return BackupStatus(
        automatic=automatic,
        backup_folder=row.folder if automatic else None,
        folder_chosen=automatic and row.choice_box is not None,
        backed_up_at=row.as_of if automatic else row.last_backup,
        restore_tried_at=row.tried_at if automatic else None,
        problems=problems,
    )


def _problems(row: Row) -> dict[str, str]:
    found = {}
    if row.failure:
        found["failing"] = f"Backups are failing. {row.failure} Play goes on, and Fairhall keeps trying."
    elif row.now - (row.as_of or row.installed_at) > _OLD_LOG:
        found["old"] = "Nothing has been backed up in the last five minutes."
    if row.trial_failure:
        found["trial"] = f"A trial restore failed. {row.trial_failure}"
    if row.choice_box is None:
        found["unchosen"] = (
            "Backups are kept with the data and have no passphrase, so one failed disk would lose everything. "
            "Choose a folder on another disk."
        )
    elif row.same_disk:
        found["same-disk"] = (
            "Backups are on the same disk as the data, so one failed disk would lose everything. "
            "Choose a folder on another disk."
        )
    return found
