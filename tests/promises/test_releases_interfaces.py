"""Today's interfaces against each release's own copy of them, which `make promises` never rewrites."""

import json
from pathlib import Path

import httpx
import pytest

import fairhall
from tests.promises import breaks, codes, interfaces
from tests.support import metrics
from tests.support.server import Server

KEPT = [release / "interfaces" for release in Path(__file__).parent.glob("b6ff19e")]
each_release = pytest.mark.parametrize("kept", KEPT, ids=lambda kept: kept.parent.name)


def read(file):
    return json.loads(file.read_bytes())


@each_release
def test_its_routes_fields_events_and_metrics_are_still_served(kept, tmp_path):
    with Server("--demo", "--data-dir", tmp_path / "data") as server:
        routes = httpx.get(f"{server.url}/openapi.json", trust_env=False, timeout=60).json()
        served = metrics.described(server.url)
    assert list(breaks.in_openapi(read(kept / "openapi.json"), routes)) == []
    for name, then in read(kept / "metrics.json").items():
        assert served[name]["type"] == then["type"], name
        assert set(then["labels"]) <= set(served[name]["labels"]), name


@each_release
def test_its_functions_commands_settings_and_migrations_are_still_there(kept):
    assert list(breaks.in_names(read(kept / "names.json"), interfaces.names())) == []


@each_release
def test_its_refusal_codes_are_still_in_the_source(kept):
    assert codes.missing(read(kept / "refusal-codes.json"), Path(fairhall.__file__).parent) == []


def test_a_renamed_refusal_code_is_found(tmp_path):
    source = tmp_path / "source.py"
    source.write_text(
        'class Late(Refusal): pass\nSHUT = "shut"\n'
        'Late("too-late", "No."), Refusal(SHUT, "No."), problem(404, "gone", "No.")\n'
        'Refusal(f"ticket-{state}", "No."), "paid"'
    )
    promised = ["gone", "shut", "ticket-paid", "too-late"]
    assert set(promised) <= set(codes.raised(tmp_path))
    assert codes.missing(promised, tmp_path) == []
    source.write_text(source.read_text().replace("too-late", "late").replace("ticket-", "paper-"))
    assert codes.missing(promised, tmp_path) == ["ticket-paid", "too-late"]
