"""The production install, made where the checkout cannot be seen."""

import os
import pwd
import re
import shutil
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

import httpx
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.files import ROOT
from tests.support.servers.server import Server, refusal_line, run, simulate

pytestmark = [pytest.mark.deployment, pytest.mark.timeout(420), pytest.mark.xdist_group("wheel")]

IS_ROOT = os.geteuid() == 0
INSTALL = ROOT / "scripts" / "install"
STATIC = ROOT / "src" / "fairhall" / "_internal"


def as_nobody():
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def shared_python():
    """An ordinary user cannot run a Python that lives in root's home."""
    for python in (os.path.realpath(sys.executable), "/usr/bin/python3", "/usr/local/bin/python3"):
        check = [python, "-c", "import ensurepip, sys; sys.exit(sys.version_info < (3, 11))"]
        try:
            if subprocess.run(check, cwd="/", **(as_nobody() if IS_ROOT else {})).returncode == 0:
                return python
        except OSError:
            continue
    return pytest.skip("There is no Python 3.11 or later, with venv, that an ordinary user can run.")


@pytest.fixture(scope="module")
def installed():
    folder = Path(tempfile.mkdtemp(prefix="fairhall-wheel-", dir="/tmp"))
    try:
        folder.chmod(0o755)
        environment = os.environ | {"PYTHON": shared_python(), "PIP_COMPILE": "0"}
        subprocess.run([INSTALL, folder / "venv"], env=environment, umask=0o077, check=True)
        yield folder
    finally:
        shutil.rmtree(folder)


def test_it_has_the_locked_versions_and_nothing_else(installed):
    lines = (ROOT / "requirements" / "run.txt").read_text().splitlines()
    locked = [Requirement(line.rstrip(" \\")) for line in lines if line[:1].isalnum()]
    packages = [str(path) for path in installed.glob("venv/lib/python*/site-packages")]
    found = {canonicalize_name(one.name): f"=={one.version}" for one in metadata.distributions(path=packages)}
    for name in ("fairhall", "pip", "setuptools"):
        found.pop(name, None)
    version = re.search(r"^version = (.*)", (installed / "venv/pyvenv.cfg").read_text(), re.MULTILINE)[1]
    python = {"python_full_version": version}
    assert found == {
        one.name: str(one.specifier) for one in locked if not one.marker or one.marker.evaluate(python)
    }


def test_it_never_installs_over_a_folder_and_leaves_none_when_it_fails(installed):
    assert "already there" in refusal_line(run(installed / "venv", command=[INSTALL]))
    assert run("--version", command=[installed / "venv/bin/fairhall"]).stdout.startswith("fairhall ")
    failed = subprocess.run([INSTALL, installed / "other"], env=os.environ | {"PYTHON": "false"})
    assert failed.returncode == 1 and not (installed / "other").exists()


@pytest.mark.parametrize("who", ["root", "an ordinary user"])
def test_it_serves_the_demo_from_the_default_folder(installed, who):
    if who == "root" and not IS_ROOT:
        pytest.skip("The tests are not running as root.")
    home = installed / f"home of {who}"
    home.mkdir(mode=0o700)
    launch = {"cwd": home, "env": {"HOME": str(home), "PATH": os.environ["PATH"]}}
    if who != "root" and IS_ROOT:
        launch |= as_nobody()
        os.chown(home, launch["user"], launch["group"])
    how = {"command": [installed / "venv/bin/fairhall"], "launch": launch}

    with Server("--demo", **how) as server, httpx.Client(base_url=server.url, trust_env=False) as http:
        assert "Harbour Hall" in http.get("/").text
        for file in (file for file in STATIC.glob("**/screens/**/*") if file.is_file()):
            assert http.get(f"/static/{file.relative_to(STATIC)}").content == file.read_bytes()
        tally = simulate(server, 1, "--game", "starship", **how)
        assert (tally["rounds"]["starship"], tally["errors"]) == (1, 0)
    assert run("audit", "--demo", **how).stdout.endswith("The books balance to the cent.\n")
