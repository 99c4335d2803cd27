"""The OpenAPI document, arranged for its page."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass

from markupsafe import Markup, escape

from fairhall._internal.proof.record import Json

_LIMITS = {
    "minimum": "from {:,.15g}",
    "exclusiveMinimum": "over {:,.15g}",
    "maximum": "up to {:,.15g}",
    "multipleOf": "in {:,.15g}s",
    "maxLength": "up to {:,} characters",
    "maxItems": "up to {:,} items",
}
_NO_REAL_LIMIT = 2**31


@dataclass(frozen=True)
class Field:
    name: str
    kind: Markup
    required: bool
    about: Markup


@dataclass(frozen=True)
class Content:
    kind: Markup
    fields: list[Field]
    example: str | None


@dataclass(frozen=True)
class Operation:
    id: str
    method: str
    path: str
    summary: str
    about: Markup
    callers: list[str]
    parameters: list[Field]
    request: Content | None
    status: str
    answer: Content | None


def arrange(document: Json) -> Json:
    schemas, groups = document["components"]["schemas"], defaultdict(list)
    for path, methods in document["paths"].items():
        for method, found in methods.items():
            groups[found["tags"][0]].append(_operation(method.upper(), path, found, schemas))
    return {
        "version": document["info"]["version"],
        "introduction": [_prose(part) for part in document["info"]["description"].split("\n\n")],
        "groups": groups,
        "events": {
            name: kind | {"when": _prose(kind["when"])} for name, kind in document["x-live-events"].items()
        },
        "shapes": {
            name: (_prose(one.get("description")), _fields(one), _kind(one)) for name, one in schemas.items()
        },
    }


def _operation(method: str, path: str, found: Json, schemas: Json) -> Operation:
    status = min(found["responses"])
    return Operation(
        id=found["operationId"],
        method=method,
        path=path.removeprefix("/api/v1"),
        summary=found["summary"],
        about=_prose(found.get("description")),
        callers=found["x-callers"],
        parameters=[
            Field(
                f"{one['name']} ({one['in']})",
                _kind(one["schema"]),
                one["required"],
                _prose(one.get("description")),
            )
            for one in found.get("parameters", ())
        ],
        request=_content(found.get("requestBody", {}), schemas),
        status=status,
        answer=_content(found["responses"][status], schemas),
    )


def _content(place: Json, schemas: Json) -> Content | None:
    for media_type, content in place.get("content", {}).items():
        schema, example = content.get("schema", {}), content.get("example")
        if media_type != "application/json":
            return Content(escape(media_type), [], example)
        named = schemas[_name(schema)] if "$ref" in schema else schema
        kind = Markup("{} {}").format(_kind(schema), _prose(named.get("description")))
        return Content(kind, _fields(named), _json(example) if "example" in content else None)
    return None


def _fields(schema: Json) -> list[Field]:
    return [
        Field(name, _kind(field), name in schema.get("required", ()), _prose(field.get("description")))
        for name, field in schema.get("properties", {}).items()
    ]


def _kind(schema: Json) -> Markup:
    if "$ref" in schema:
        return Markup('<a href="#shape-{0}">{0}</a>').format(_name(schema))
    if choices := schema.get("anyOf"):
        return Markup(" or ").join(map(_kind, sorted(choices, key=lambda one: one.get("type") != "null")))
    if values := schema.get("enum", [schema["const"]] if "const" in schema else []):
        return Markup(", ").join(Markup("<code>{}</code>").format(value) for value in values)
    if "items" in schema:
        kind = Markup("list of {}").format(_kind(schema["items"]))
    elif isinstance(inner := schema.get("additionalProperties"), dict):
        kind = Markup("{} by name").format(_kind(inner))
    else:
        kind = escape(schema.get("format", schema.get("type", "any JSON")))
    limits = [
        words.format(schema[k])
        for k, words in _LIMITS.items()
        if schema.get(k, _NO_REAL_LIMIT) < _NO_REAL_LIMIT
    ]
    return Markup(", ").join([kind, *limits])


def _name(schema: Json) -> str:
    return str(schema["$ref"]).rpartition("/")[2]


def _prose(text: str | None) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text or ""))))


def _json(value: object) -> str:
    """With each list of numbers on one line."""
    text = json.dumps(value, indent=2, ensure_ascii=False)
    return re.sub(r"\[[-\d,\s]+\]", lambda numbers: re.sub(r"\s+", "", numbers[0]).replace(",", ", "), text)
