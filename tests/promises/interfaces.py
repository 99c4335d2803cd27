"""The interfaces as they are today, in the form in which they are kept."""

import dataclasses
import inspect
import json
from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace

import typer.main

import fairhall
from fairhall import odds, rules, verify
from fairhall._internal.app.assembly import create_app
from fairhall._internal.cli.main import app as commands
from fairhall._internal.office.reports import REPORTS
from fairhall._internal.settings import Settings
from fairhall._internal.store.schema import MIGRATIONS
from tests.support.files import ROOT

OPENAPI = ROOT / "docs" / "openapi.json"
NAMES = Path(__file__).with_name("names.json")


def served():
    return create_app(SimpleNamespace(settings=Settings(), lane=lambda *_: None)).openapi()


def openapi():
    """Without its examples, which are kept beside the code."""
    return json.loads(
        json.dumps(served()), object_hook=lambda part: {k: v for k, v in part.items() if k != "example"}
    )


def names():
    """For each function, class, command and file, what it offers and what it needs."""
    found = {"settings": _entry(Settings.model_fields), "Refusal": _entry(vars(fairhall.Refusal("", "")))}
    for module in (rules, odds, verify):
        found |= {f"{module.__name__}.{name}": _python(getattr(module, name)) for name in module.__all__}
    found |= _commands("fairhall", typer.main.get_command(commands))
    for name, report in REPORTS.items():
        found[f"report {name}"] = _entry(
            f"{place}: {column.name}" for place, column in enumerate(report.columns)
        )
    for file in sorted((MIGRATIONS / "versions").glob("0*.*")):
        found[f"migration {file.name}"] = _entry([sha256(file.read_bytes()).hexdigest()])
    return found


def _entry(offers, needs=()):
    return {"offers": list(offers), "needs": list(needs)}


def _python(thing):
    if dataclasses.is_dataclass(thing):
        return _entry(
            f"{field.name}: {inspect.formatannotation(field.type)}" for field in dataclasses.fields(thing)
        )
    signature = inspect.signature(thing)
    given = list(signature.parameters.values())
    offers = [one.name for one in given]
    offers += [f"{place}: {one.name}" for place, one in enumerate(given) if one.kind is not one.KEYWORD_ONLY]
    offers.append(f"returns {inspect.formatannotation(signature.return_annotation)}")
    return _entry(offers, (one.name for one in given if one.default is one.empty))


def _commands(name, command):
    found = {
        name: _entry(
            (flag for one in command.params for flag in (*one.opts, *one.secondary_opts)),
            (one.opts[0] for one in command.params if one.required),
        )
    }
    for word, inner in getattr(command, "commands", {}).items():
        found |= _commands(f"{name} {word}", inner)
    return found
