"""Whatever README.md and the pages in docs/ name exists, so that a program that follows them works."""

import importlib
import inspect
import json
import pkgutil
import re
from contextlib import closing

import httpx
import pytest
import typer.main

from fairhall._internal.app.assembly import routes_by_owner
from fairhall._internal.cli.main import app
from fairhall._internal.proof.beacon import QUICKNET
from fairhall._internal.settings import Settings
from fairhall._internal.witness import service
from fairhall._internal.witness.journal import Journal
from fairhall._internal.witness.signing import Witness
from tests.promises import interfaces
from tests.support.files import ROOT
from tests.support.servers import metrics

PAGES = {
    file.relative_to(ROOT).as_posix(): file.read_text("utf-8")
    for file in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
}
_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
_TEXT = "\n".join(PAGES.values())
SPANS = set(re.findall(r"`([^`\n]+)`", _BLOCK.sub("", _TEXT)))
SHELL_LINES = {
    line
    for language, block in _BLOCK.findall(_TEXT)
    if language in ("sh", "console")
    for line in block.replace("\\\n", "").splitlines()
}
POSTGRESQLS_NAMES = {"pg_dropcluster", "pg_upgrade", "tcp_user_timeout"}
# These look like commands, and are what a signed or hashed text begins with.
SIGNED_LABELS = {"fairhall key change", "fairhall phrase", "fairhall seal"}
FLAG = r"(?<![\w-])--[a-z][a-z0-9-]*"


def found(pattern, texts):
    """A pattern that no longer finds anything would let its test pass on nothing."""
    matches = {match for text in texts for match in re.findall(pattern, text)}
    assert matches, pattern
    return matches


def first_cells(page, heading):
    """The code in the first column of each table under this heading."""
    section = PAGES[page].split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return found(r"`([^`]+)`", re.findall(r"^\|([^|]+)\|.*\n(?!\|-)", section, re.MULTILINE))


def words_in(*folders):
    files = (file for folder in folders for file in (ROOT / folder).rglob("*") if file.is_file())
    sources = (file for file in files if file.suffix not in (".pyc", ".json", ".sql"))
    return found(r"[\w-]+", (f"{file.stem} {file.read_text('utf-8', 'ignore')}" for file in sources))


def test_the_openapi_document_is_current():
    assert interfaces.openapi() == json.loads(interfaces.OPENAPI.read_bytes()), "Run `make openapi`."


@pytest.fixture
def witness(tmp_path):
    with closing(Journal(tmp_path)) as journal:
        yield service.application(Witness(journal, None, QUICKNET), "http://127.0.0.1")


def test_every_route_exists(witness):
    others = (*(route for its in routes_by_owner().values() for route in its), *witness.routes)
    routes = {
        (method, route.path) for route in others for method in getattr(route, "methods", None) or ["GET"]
    }
    routes |= {
        (method.upper(), path) for path, methods in interfaces.served()["paths"].items() for method in methods
    }

    def exists(method, shown):
        """`{id}`, `GAME` and a number stand for any one part. With no method, it may be only the end of a path."""
        pattern = re.sub(r"(?<=/)(\{\w+\}|[A-Z]+|\d+)(?=/|$)", "[^/]+", shown)
        start = "(/api/v1)?" if method else ".*"
        return any(method in ("", verb) and re.fullmatch(start + pattern, path) for verb, path in routes)

    shown = found(r"^(?:([A-Z]+) )?(/(?!etc/|opt/|var/|api/v1$)[\w{}/.-]*)", SPANS)
    assert [route for route in shown if not exists(*route)] == []


def commands(command, name="fairhall"):
    """Each command's flags, by its whole name."""
    flags = {name: {"--help", *(flag for one in command.params for flag in (*one.opts, *one.secondary_opts))}}
    for word, inner in getattr(command, "commands", {}).items():
        flags |= commands(inner, f"{name} {word}")
    return flags


def test_every_command_exists_and_takes_the_flags_that_it_is_shown_with():
    flags, wrong = commands(typer.main.get_command(app)), []
    groups = {name.rpartition(" ")[0] for name in flags}
    for line in found(r"(?:^\s*|[$|] |bin/)(fairhall [^|#>&;]+)", SPANS | SHELL_LINES) - SIGNED_LABELS:
        name, *rest = line.split()
        while name in groups and rest and re.fullmatch(r"[a-z][a-z-]*", rest[0]):
            name += f" {rest.pop(0)}"
        if name not in flags or set(re.findall(FLAG, line)) - flags[name]:
            wrong.append(line)
    assert wrong == []


def test_every_flag_that_stands_alone_is_a_commands_or_a_scripts():
    own = {flag for flags in commands(typer.main.get_command(app)).values() for flag in flags}
    shown = found(FLAG, (span for span in SPANS if span.startswith("--")))
    assert shown - own - words_in("benchmarks", "deploy", "scripts", "soak") == set()


def test_every_setting_and_variable_exists():
    sections = ("The business", "The server", "The demo")
    listed = {key for section in sections for key in first_cells("docs/reference/settings.md", section)}
    assert listed == Settings.model_fields.keys()
    settings = {f"FAIRHALL_{name.upper()}" for name in Settings.model_fields}
    assert found(r"FAIRHALL_\w+", [_TEXT]) - settings - words_in("src") == set()


async def test_every_metric_is_served_and_every_other_name_is_in_the_source(new_world, witness):
    world = await new_world(served=True)
    await world.caller().get("/holdem")
    served = {
        name + "_total" * (about["type"] == "counter")
        for name, about in metrics.described(world.server.url).items()
    }
    async with httpx.AsyncClient(transport=httpx.ASGITransport(witness)) as http:
        served |= found(r"# TYPE (\w+)", [(await http.get("http://127.0.0.1/metrics")).text])
    listed = first_cells("docs/operating/monitoring.md", "Metrics")
    assert {f"fairhall_{name}" for name in listed} - served == set()
    # These are the settings, fields and metrics that a sentence names.
    named = found(r"^[a-z][a-z0-9]*(?:_[a-z0-9]+)+$", SPANS) - listed - served - POSTGRESQLS_NAMES
    assert named - words_in("src", "benchmarks", "deploy", "scripts", "soak") == set()


def test_every_python_name_exists_and_takes_the_arguments_that_it_is_shown_with():
    for name in found(r"^fairhall(?:\.\w+)+$", SPANS):
        pkgutil.resolve_name(name)
    for module in found(r"\n## `(fairhall\.\w+)`", [PAGES["docs/reference/python.md"]]):
        for function, arguments in found(
            r"(\w+)\((.*)\)", first_cells("docs/reference/python.md", f"`{module}`")
        ):
            taken = inspect.signature(getattr(importlib.import_module(module), function)).parameters
            assert set(re.findall(r"\w+", arguments)) <= taken.keys(), function
