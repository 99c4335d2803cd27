"""Gathers the API's examples from the tests' own requests, under `make examples`."""

import json
import os
import re
import sys
from pathlib import Path

import jsonschema_rs

from fairhall._internal.app.reference import glossary
from fairhall._internal.app.reference.document import read_examples
from tests.promises import interfaces

FOLDER = os.environ.get("EXAMPLES_FOLDER")


async def note(response):
    """A hook for httpx."""
    if FOLDER and response.is_success and response.request.url.path.startswith("/api/v1/"):
        await response.aread()
        request = response.request
        seen = [request.method, request.url.path, request.content.decode(errors="replace"), response.text]
        with (Path(FOLDER) / str(os.getpid())).open("a") as file:
            file.write(json.dumps(seen) + "\n")


def parts(document):
    """Each place that wants an example: its operation, which part of it, its media type and its content."""
    for path, methods in document["paths"].items():
        for method, found in methods.items():
            answer = found["responses"][min(found["responses"])]
            for part, place in (("request", found.get("requestBody", {})), ("answer", answer)):
                for media_type, content in place.get("content", {}).items():
                    yield (method.upper(), path, found["operationId"]), part, media_type, content


def fits(document, media_type, content, example):
    if media_type != "application/json":
        return isinstance(example, str)
    return jsonschema_rs.is_valid(content["schema"] | {"components": document["components"]}, example)


def _shortened(value):
    if isinstance(value, dict):
        return {name: _shortened(inner) for name, inner in value.items()}
    if isinstance(value, list):
        is_plain = all(isinstance(one, int) or (isinstance(one, str) and len(one) < 20) for one in value)
        return [_shortened(one) for one in value[: 25 if is_plain else 2]]
    return value


def _richness(example):
    """The more different fields have something in them the better, and then the shorter."""
    text = json.dumps(example)
    return len(set(re.findall(r'"(\w+)": (?!null|\[\]|\{\}|0\b)', text))), -len(text)


def _gather(folder):
    document, kept = interfaces.served(), read_examples()
    seen = [json.loads(line) for file in folder.iterdir() for line in file.read_text().splitlines()]
    wanted = {}
    for operation, part, media_type, content in parts(document):
        wanted.setdefault(operation, {})[part] = media_type, content
    examples = {}
    for (method, path, name), places in wanted.items():
        pattern, choices = re.compile(re.sub(r"{\w+}", "[^/]+", path)), []
        for *asked, request, answer in seen:
            if asked[0] == method and pattern.fullmatch(asked[1]) and len(choices) < 300:
                texts = {"request": request, "answer": answer}
                choice = {
                    p: json.loads(texts[p]) if "json" in kind else texts[p][:400]
                    for p, (kind, _) in places.items()
                }
                choices.append(
                    choice | ({"answer": _shortened(choice["answer"])} if "answer" in choice else {})
                )
        for choice in [kept.get(name, {}), *sorted(choices, key=_richness, reverse=True)]:
            if choice.keys() == places.keys() and all(fits(document, *places[p], choice[p]) for p in places):
                examples[name] = choice
                break
    for game, file in reversed(glossary.files("examples.json").items()):
        own = {name: examples.pop(name) for name in sorted(examples) if game in (None, *name.split("_"))}
        lines = (f"{json.dumps(name)}: {json.dumps(one, ensure_ascii=False)}" for name, one in own.items())
        file.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    _gather(Path(sys.argv[1]))
