"""The wheel, installed where the checkout cannot be seen."""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import pytest

from tests.support.files import ROOT
from tests.support.server import Server, run, simulate

pytestmark = [pytest.mark.timeout(420), pytest.mark.xdist_group("wheel")]

IS_ROOT = os.geteuid() == 0
STATIC = ROOT / "src" / "fairhall" / "_internal" / "web" / "static"


def as_nobody():
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def shared_python():
    """An ordinary user cannot run a Python that lives in root's home."""
    for python in (os.path.realpath(sys.executable), "/usr/bin/python3", "/usr/local/bin/python3"):
        check = [python, "-c", "import sys; sys.exit(sys.version_info < (3, 11))"]
        try:
            if subprocess.run(check, cwd="/", **(as_nobody() if IS_ROOT else {})).returncode == 0:
                return python
        except OSError:
            continue
    return pytest.skip("There is no Python 3.11 or later that an ordinary user can run.")


@pytest.fixture(scope="module")
def installed():
    folder = Path(tempfile.mkdtemp(prefix="fairhall-wheel-", dir="/tmp"))
    try:
        folder.chmod(0o755)
        pip = [sys.executable, "-m", "pip", "--quiet"]
        subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", folder, ROOT], check=True)
        subprocess.run([shared_python(), "-m", "venv", "--without-pip", folder / "venv"], check=True)
        install = [*pip, "--python", folder / "venv/bin/python", "install", "--no-compile"]
        subprocess.run([*install, "--require-hashes", "-r", ROOT / "requirements/run.txt"], check=True)
        subprocess.run([*install, "--no-index", *folder.glob("*.whl")], check=True)
        yield folder
    finally:
        shutil.rmtree(folder)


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
        for file in (file for file in STATIC.rglob("*") if file.is_file()):
            assert http.get(f"/static/{file.relative_to(STATIC)}").content == file.read_bytes()
        tally = simulate(server, 1, "--game", "starship", **how)
        assert (tally["rounds"]["starship"], tally["errors"]) == (1, 0)
    assert run("audit", **how).stdout.endswith("The books balance to the cent.\n")
