import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests" / "cases"


def cases(name):
    return [json.loads(line) for line in (CASES / name).read_text().splitlines()]


def outside(name):
    """Other people's test data, which is not ours to copy."""
    path = ROOT.parent / "shared" / "outside" / name
    if not path.exists():
        pytest.skip(f"{name} is not in ../shared/outside")
    return path
