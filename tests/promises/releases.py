"""The releases, by commit: what each stored, and its own code from this repository's history."""

import io
import subprocess
import sys
import tarfile
from hashlib import sha256

import pytest

from tests.support.files import ROOT

COMMITS = ("b6ff19e", "76fdbeb")
KEPT = ROOT / "tests" / "promises"


def each_kept(pattern, since=COMMITS[0]):
    """Runs a test with `kept` as each path that matches in a release's folder."""
    commits = COMMITS[COMMITS.index(since) :]
    found = [path for commit in commits for path in sorted(KEPT.glob(f"{commit}/{pattern}"))]
    return pytest.mark.parametrize("kept", found, ids=lambda path: str(path.relative_to(KEPT)))


def migration_hashes(source):
    """By file name, of a tree that has `src` in it."""
    files = sorted(source.glob("src/**/migrations/versions/0*.*"))
    return {file.name: sha256(file.read_bytes()).hexdigest() for file in files}


def command(commit, folder):
    """Unpacks the release into `folder`, and gives its `fairhall` command. It runs on today's dependencies."""
    archive = subprocess.run(["git", "-C", ROOT, "archive", commit, "src"], capture_output=True)
    if archive.returncode:
        pytest.skip(f"This copy of the repository lacks the commit {commit}.")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(folder)
    return ("env", f"PYTHONPATH={folder / 'src'}", sys.executable, "-m", "fairhall")
