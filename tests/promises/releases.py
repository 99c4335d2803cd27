"""Run an earlier release's own code, taken from this repository's history."""

import io
import subprocess
import sys
import tarfile

import pytest

from tests.support.files import ROOT

COMMITS = {"0.1.0": "b6ff19e"}


def command(version, folder):
    """Unpacks the release into `folder`, and gives its `fairhall` command. It runs on today's dependencies."""
    archive = subprocess.run(["git", "-C", ROOT, "archive", COMMITS[version], "src"], capture_output=True)
    if archive.returncode:
        pytest.skip(f"This copy of the repository lacks the commit of release {version}.")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(folder)
    return ("env", f"PYTHONPATH={folder / 'src'}", sys.executable, "-m", "fairhall")
