"""The user that the data nodes run as, and a Python that this user can run Patroni with.

PostgreSQL refuses to run as root. Root's Python and packages may lie in a folder that is closed to
other users, so those users are given a copy and the folder stays closed.
"""

import os
import pwd
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement

_NEEDED = ("patroni[etcd3]", "psycopg[binary]")
_UNUSED = shutil.ignore_patterns("site-packages", "test", "__pycache__", "config-*", "idlelib", "ensurepip")


@dataclass(frozen=True)
class Account:
    user: pwd.struct_passwd | None
    """None when the data nodes run as whoever started the soak."""
    python: Path
    environment: dict[str, str]

    def launch(self, **variables: str) -> dict[str, Any]:
        """The options for `subprocess`. In a session of its own, a program is spared the terminal's Ctrl-C."""
        options = {"env": self.environment | variables, "cwd": "/", "start_new_session": True}
        if self.user is None:
            return options
        return options | {"user": self.user.pw_uid, "group": self.user.pw_gid, "extra_groups": []}

    def give(self, folder: Path) -> None:
        if self.user:
            for path in (folder, *folder.rglob("*")):
                os.chown(path, self.user.pw_uid, self.user.pw_gid, follow_symlinks=False)

    def can_run(self, *command: str | Path) -> bool:
        try:
            return subprocess.run(command, capture_output=True, **self.launch()).returncode == 0
        except PermissionError:
            return False


def prepare(folder: Path) -> Account:
    """`folder` is the run's own."""
    home = folder / "home"
    home.mkdir(mode=0o700)
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "LC_ALL": "C",
        "PYTHONPYCACHEPREFIX": str(home / "bytecode"),  # Or each start of Patroni would compile it afresh.
    }
    if os.geteuid() != 0:
        return Account(None, Path(sys.executable), environment)
    account = Account(_unprivileged_user(), Path(sys.executable), environment)
    folder.chmod(0o711)
    account.give(home)
    if not account.can_run("test", "-w", home):
        raise SystemExit(f"PostgreSQL's user cannot reach {folder}. Set TMPDIR to a folder that it can.")
    if account.can_run(account.python, "-c", "import patroni"):
        return account
    copy = home / "python"
    python = _copy_python(copy)
    for name in _with_dependencies(_NEEDED):
        _copy_package(name, copy / "packages")
    account.give(copy)
    paths = {"PYTHONHOME": copy, "PYTHONPATH": copy / "packages", "LD_LIBRARY_PATH": copy / "lib"}
    return replace(account, python=python, environment=environment | {k: str(v) for k, v in paths.items()})


def _unprivileged_user() -> pwd.struct_passwd:
    try:
        return pwd.getpwnam("postgres")
    except KeyError:
        return pwd.getpwnam("nobody")


def _copy_python(copy: Path) -> Path:
    library = Path(sysconfig.get_path("stdlib"))
    shutil.copytree(library, copy / library.relative_to(sys.base_prefix), ignore=_UNUSED)
    for name in ("bin", "lib"):
        (copy / name).mkdir(exist_ok=True)
    for shared in Path(sys.base_prefix, "lib").glob("libpython3*.so*"):
        shutil.copy(shared, copy / "lib", follow_symlinks=False)
    return Path(shutil.copy(Path(sys.executable).resolve(), copy / "bin"))


def _with_dependencies(wanted: tuple[str, ...]) -> set[str]:
    names, waiting = set(), [Requirement(text) for text in wanted]
    while waiting:
        package = waiting.pop()
        names.add(package.name)
        for needed in map(Requirement, metadata.requires(package.name) or ()):
            applies = not needed.marker or any(
                needed.marker.evaluate({"extra": extra}) for extra in ("", *package.extras)
            )
            if applies and needed.name not in names:
                waiting.append(needed)
    return names


def _copy_package(name: str, packages: Path) -> None:
    for file in metadata.files(name) or ():
        if ".." not in file.parts and file.suffix != ".pyc":
            (packages / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file.locate(), packages / file)
