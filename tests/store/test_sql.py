"""Every statement's declared types, against the real schema. Whether a column can be null is not compared."""

import pkgutil
from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from importlib import import_module
from typing import Any, Literal, NamedTuple, get_args, get_origin
from uuid import UUID

import pytest

import fairhall._internal
from fairhall._internal.store import sql
from fairhall._internal.store.sql import BulkWrite, Query, Write, columns_of, without_none

POSTGRESQL = {
    int: ("int2", "int4", "int8", "oid"),
    float: ("float4", "float8"),
    bool: ("bool",),
    Decimal: ("numeric",),
    str: ("text", "varchar", "name", "regclass", "pg_lsn"),
    bytes: ("bytea",),
    datetime: ("timestamptz",),
    date: ("date",),
    time: ("time",),
    timedelta: ("interval",),
    UUID: ("uuid",),
    type(None): ("void",),
}


async def fits(db, hint, name):
    hint = without_none(getattr(hint, "__supertype__", hint))
    origin = get_origin(hint)
    if name == "jsonb":
        return hint is Any or origin in (dict, list)
    if name in ("tid", "record"):
        return origin is tuple
    if origin is Literal:
        return name in POSTGRESQL[type(get_args(hint)[0])]
    if origin:
        is_array = name.endswith("[]") and issubclass(origin, Collection)
        return is_array and await fits(db, get_args(hint)[0], name.removesuffix("[]"))
    if columns_of(hint):
        return not await wrong_columns(db, hint, (await db.prepare(f"SELECT * FROM {name}")).get_attributes())
    return any(issubclass(hint, kind) and name in names for kind, names in POSTGRESQL.items())


async def wrong_columns(db, row, attributes):
    columns = columns_of(row) or {attributes[0].name: row}
    if list(columns) != [column.name for column in attributes]:
        return [f"gives {[column.name for column in attributes]}, not {list(columns)}"]
    return [
        f"{column.name} is {column.type.name}"
        for column in attributes
        if not await fits(db, columns[column.name], column.type.name)
    ]


async def faults(db, statement):
    prepared, hints = await db.prepare(statement.text), statement.types
    found = (
        await wrong_columns(db, hints[0], prepared.get_attributes()) if isinstance(statement, Query) else []
    )
    hints = hints[isinstance(statement, Query) :]
    if statement.names:
        fields = columns_of(hints[0]) if len(hints) == 1 else {}
        if unknown := [name for name in statement.names if name not in fields]:
            return [*found, f"its row has no {unknown}"]
        hints = [fields[name] for name in statement.names]
    if len(hints) != len(prepared.get_parameters()):
        return [*found, f"takes {len(prepared.get_parameters())} parameters"]
    for number, (hint, parameter) in enumerate(zip(hints, prepared.get_parameters(), strict=True), 1):
        if not await fits(db, list[hint] if isinstance(statement, BulkWrite) else hint, parameter.name):
            found.append(f"${number} is {parameter.name}")
    return found


async def test_every_statement_takes_and_gives_what_it_declares(world):
    for module in pkgutil.walk_packages(fairhall._internal.__path__, "fairhall._internal."):
        if not {"migrations", "lab"} & {*module.name.split(".")}:
            import_module(module.name)
    wrong = {one.text: found for one in list(sql.DECLARED) if (found := await faults(world.owner, one))}
    assert not wrong, "\n".join(f"{found}: {text[:80]!r}" for text, found in wrong.items())
    assert len(sql.DECLARED) > 300


class Named(NamedTuple):
    id: int
    name: str


@pytest.mark.parametrize(
    ("kind", "text", "fault"),
    [
        (Query[Named], "SELECT name, id FROM venues", "gives ['name', 'id'], not ['id', 'name']"),
        (Query[Named], "SELECT id, keeps_credits AS name FROM venues", "name is bool"),
        (Query[int], "SELECT sum(id) FROM venues", "sum is numeric"),
        (Write[str], "DELETE FROM venues WHERE id = $1", "$1 is int8"),
        (Write[()], "DELETE FROM venues WHERE id = $1", "takes 1 parameters"),
        (Write[Named], "UPDATE venues SET name = $name WHERE id = $number", "its row has no ['number']"),
        (Write[Named], "UPDATE venues SET keeps_credits = $name WHERE id = $id", "$1 is bool"),
    ],
)
async def test_a_wrong_declaration_is_found(world, monkeypatch, kind, text, fault):
    monkeypatch.setattr(sql, "DECLARED", [])
    assert await faults(world.owner, kind(text)) == [fault]
