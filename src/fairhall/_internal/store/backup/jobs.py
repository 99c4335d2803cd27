"""What the server tells the process that writes its backups, and what that process answers."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from fairhall._internal.store.backup.places import Choice


class Pace(BaseModel):
    turn_seconds: float = 5
    base_seconds: float = 86_400
    trial_seconds: float = 7 * 86_400
    settle_seconds: float = 60
    """A start is left in peace for this long before a restore is tried or an alert is raised."""
    silence_seconds: float = 120
    """A worker that says nothing for this long has hung."""
    longest_pause_seconds: float = 60


class Job(BaseModel):
    data_folder: Path
    key_path: Path
    postgres_bin: Path | None
    choice: Choice | None
    trial_in_seconds: float
    pace: Pace


class Report(BaseModel):
    """Null is no news, except in `failure`, and in `trial_failure` once a restore has been `tried`."""

    folder: str | None = None
    same_disk: bool | None = None
    as_of: datetime | None = None
    failure: str | None = None
    tried: bool = False
    trial_failure: str | None = None
