import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from soak.faults import FAULTS

pytestmark = [pytest.mark.timeout(420), pytest.mark.xdist_group("soak")]


def soak(tmp_path, *flags):
    ended = subprocess.run(
        [sys.executable, "-m", "soak", *map(str, flags)],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert ended.stdout, ended.stderr
    return ended.returncode, json.loads(ended.stdout.splitlines()[-1])


def test_nothing_is_lost_through_every_kind_of_fault(tmp_path):
    # With this seed the long freeze comes early, so the other faults fall within it.
    status, result = soak(tmp_path, "--faults", len(FAULTS), "--gap", 0.3, "--seed", 7)
    assert (status, result["wrong"]) == (0, [])
    assert result["faults_by_kind"] == dict.fromkeys(FAULTS, 1)
    assert result["requests"]["doubled at once"] and result["requests"]["doubled late"]


def test_nodes_that_forget_retry_keys_are_caught(tmp_path):
    status, result = soak(tmp_path, "--faults", 50, "--plant", "forgets-keys")
    assert status == 1
    assert any("two different answers" in sentence for sentence in result["wrong"])
