"""Requests for the fuzzer. Schemathesis makes them from the OpenAPI document. Its ids and PINs would all be
refused at the door, so most are then swapped for real ones, and some values for those that break databases."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import quote, urlencode

import hypothesis
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

HOSTILE = {
    str: [
        "\0",
        "ab\0c",
        "abc\ud800",
        "",
        " ",
        "²",
        "٣",
        "9" * 30,
        "round " + "9" * 30,
        "9" * 12 + "-" + "9" * 12,
    ],
    int: [0, -1, 2**15, 2**31 - 1, 2**31, 10**12, 2**53, 2**63, 10**30],
    float: [float("nan"), float("inf"), 1e308, 5e-324],
    "moment": ["0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00", "2026-06-01T00:00:00"],
    "date": ["0001-01-01", "2000-01-01", "9999-12-31", "2999-12-31"],
}


@dataclass(frozen=True)
class Request:
    path: dict
    query: dict
    body: object

    def url(self, template):
        path = template.format_map({name: _in_path(value) for name, value in self.path.items()})
        return f"{path}?{urlencode(self.query, doseq=True, errors='surrogatepass')}"

    @property
    def content(self):
        return (
            self.body if isinstance(self.body, bytes | None) else json.dumps(self.body, default=repr).encode()
        )


def generated(operation, mode, count, seed):
    found = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        phases=["generate"],
        derandomize=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(operation.as_strategy(GenerationMode(mode), headers={"Idempotency-Key": "replaced"}))
    def collect(case):
        body = case.body if isinstance(case.body, dict | list | str | int | float | bytes) else None
        found.append(Request(dict(case.path_parameters or {}), dict(case.query or {}), body))

    with suppress(Unsatisfiable):  # A route with no input has no wrong input.
        collect()
    return found


def made_real(request, known, random, share):
    def real(value):
        if isinstance(value, list):
            return [real(each) for each in value]
        if not isinstance(value, dict):
            return value
        return {
            name: known[name] if name in known and random.random() < share else real(each)
            for name, each in value.items()
        }

    return Request(real(request.path), real(request.query), real(request.body))


def made_hostile(request):
    """Every way of changing one value."""
    for part in ("path", "query", "body"):
        for changed in _changes(getattr(request, part)):
            yield replace(request, **{part: changed})


def as_sheet(request):
    lines = (",".join(map(str, cells)) for cells in (request.body, request.body.values()))
    return replace(request, body="\n".join(lines).encode(errors="surrogatepass"))


def _changes(value):
    if isinstance(value, dict):
        yield from (value | {name: changed} for name in value for changed in _changes(value[name]))
    elif isinstance(value, list) and value:
        yield from ([changed, *value[1:]] for changed in _changes(value[0]))
        yield from ([], value * 2)
    else:
        dated = re.match(r"\d{4}-\d\d-\d\d(T)?", value) if isinstance(value, str) else None
        yield from HOSTILE.get(("moment" if dated[1] else "date") if dated else type(value), ())


def _in_path(value):
    return quote(str(value), safe="%", errors="surrogatepass") or "-"
