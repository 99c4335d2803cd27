"""Find the machine's PostgreSQL programs."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from fairhall._internal.refusals import Unavailable

OLDEST = 15

_USUAL_PLACES = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
)


def find(named: Path | None, major: int | None = None) -> Path:
    """The folder of the newest PostgreSQL, or of the major version that an existing cluster needs."""
    found = {version: folder for folder in ([named] if named else _folders()) if (version := _major(folder))}
    usable = [version for version in found if version == major or (major is None and version >= OLDEST)]
    if usable:
        return found[max(usable)]
    wanted = f"PostgreSQL {major}" if major else f"PostgreSQL {OLDEST} or later"
    if named:
        raise Unavailable("no-postgresql", f"postgres_bin: {named} does not hold the programs of {wanted}.")
    raise Unavailable("no-postgresql", f"{wanted} is not installed. Run: {_install_command(major)}")


def _folders() -> Iterator[Path]:
    for pattern in _USUAL_PLACES:
        yield from Path("/").glob(pattern)
    yield Path(os.environ.get("CONDA_PREFIX", sys.prefix)) / "bin"
    if on_path := shutil.which("pg_ctl"):
        yield Path(on_path).resolve().parent


def _major(folder: Path) -> int | None:
    if not all(os.access(folder / name, os.X_OK) for name in ("postgres", "initdb", "pg_ctl")):
        return None
    said = subprocess.run([folder / "pg_ctl", "--version"], capture_output=True, text=True).stdout
    version = re.search(r"\(PostgreSQL\) (\d+)", said)
    return int(version[1]) if version else None


def _install_command(major: int | None) -> str:
    if shutil.which("apt-get"):
        return f"sudo apt-get install postgresql{f'-{major}' if major else ''}"
    if shutil.which("brew"):
        return f"brew install postgresql@{major or 17}"
    return f"conda install -c conda-forge postgresql{f'={major}' if major else ''}"
