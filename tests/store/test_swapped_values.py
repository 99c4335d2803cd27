"""Two values of one type cannot change places unseen on their way from `decide` to a column."""

import ast
import dataclasses
import re
from inspect import isclass, signature
from types import SimpleNamespace
from typing import NamedTuple, get_type_hints

import pytest

from fairhall._internal.store import sql
from fairhall._internal.store.sql import Write, without_none
from tests.store import source

WIDE = 5

_COLUMNS = r"\((?P<columns>[\w\s,]+)\)"
_VALUES = r"(?P<values>(?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*?)"
PAIRED_LISTS = [
    re.compile(pattern)
    for pattern in (
        rf"{_COLUMNS}\s+(?:OVERRIDING SYSTEM VALUE\s+)?VALUES\s+\({_VALUES}\)",
        rf"{_COLUMNS}\s+(?:OVERRIDING SYSTEM VALUE\s+)?SELECT\s{_VALUES}(?:\sFROM\b|\sWHERE\b|\sON\b|$)",
        rf"{_COLUMNS}\s+(?:OVERRIDING SYSTEM VALUE\s+)?SELECT \*{_VALUES.replace('values', 'rest')}unnest\({_VALUES}\)",
        rf"unnest\({_VALUES}\)\s+(?:AS\s+)?\w+\s+{_COLUMNS}",
        rf"{_COLUMNS}\s+=\s+\({_VALUES}\)",
        r"\b(?P<columns>\w+) = (?P<values>\$\d+)",
    )
]
NO_COLUMNS = re.compile(r"\b(?:INSERT|REPLACE) (?:OR \w+ )?INTO \S+(?: AS \w+)?+\s++(?!\()")


def declared():
    source.modules()
    return sql.DECLARED


def test_a_wide_write_names_its_values():
    wide = [one for one in declared() if isinstance(one, Write) and len(one.types) >= WIDE]
    assert not wide, "\n".join(one.text[:80] for one in wide)


def misplaced(statement):
    """Each named value that goes to one column, in a statement that has another column of the value's name."""
    pairs = []
    for lists in (found for pattern in PAIRED_LISTS for found in pattern.finditer(statement.text)):
        values = lists["values"]
        while "(" in values:
            values = re.sub(r"\([^()]*\)", "", values)
        pairs += zip(re.findall(r"\w+", lists["columns"]), [*values.split(","), *[""] * 50], strict=False)
    columns = {column for column, _ in pairs}
    return [
        f"${name} goes to {column}"
        for column, value in pairs
        if (bare := re.fullmatch(r"\s*\$(\d+)(::[\w\[\]]+)?\s*", value))
        and (name := statement.names[int(bare[1]) - 1]) != column
        and name in columns
    ]


def test_a_named_value_goes_to_the_column_of_its_name():
    wrong = {one.text[:80]: found for one in declared() if one.names and (found := misplaced(one))}
    assert not wrong


@pytest.mark.parametrize(
    "text",
    [
        "INSERT INTO t (at, a, b) VALUES (greatest(now(), $at), $b, $a)",
        "INSERT INTO t (a, b) OVERRIDING SYSTEM VALUE SELECT $b, $a FROM u",
        "INSERT INTO t (a, b, c) SELECT *, 1 FROM unnest($b::int[], $a::int[])",
        "UPDATE t SET c = 1 FROM unnest($b::int[], $a::int[]) new (a, b)",
        "UPDATE t SET (a, b) = ($b, $a)",
        "UPDATE t SET a = $b WHERE b = $a",
    ],
)
def test_values_that_are_swapped_in_the_sql_are_found(monkeypatch, text):
    monkeypatch.setattr(sql, "DECLARED", [])
    assert misplaced(Write(text)) == ["$b goes to a", "$a goes to b"]


def test_every_insert_names_its_columns():
    """It reads the source, so it also covers the SQLite files of the witness and the verifier."""
    wrong = [
        source.place(module, node)
        for module, tree in source.modules().items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and NO_COLUMNS.search(str(node.value))
    ]
    assert not wrong, "\n".join(wrong)
    assert NO_COLUMNS.search("INSERT INTO t AS old VALUES (1)")


def test_offset_0_goes_by_its_name():
    bare = [
        source.place(module, node)
        for module, tree in source.modules().items()
        for node in ast.walk(tree)
        if module is not sql and isinstance(node, ast.Constant) and "OFFSET 0" in str(node.value)
    ]
    assert not bare, f"Use PLANNED_APART, which says why: {bare}"


def built_by_position(module, tree):
    """Calls that make a wide row or command from spread values, from many by position, or from two of one type."""
    for owner in tree.body:
        for call in (node for node in ast.walk(owner) if isinstance(node, ast.Call) and node.args):
            is_own = isinstance(owner, ast.ClassDef) and getattr(call.func, "id", None) == "cls"
            kind = vars(module)[owner.name] if is_own else source.meaning(module, call.func)
            if not (isclass(kind) and (dataclasses.is_dataclass(kind) or hasattr(kind, "_fields"))):
                continue
            if len(fields := list(signature(kind).parameters)) < WIDE:
                continue
            hints = get_type_hints(kind)
            types = {without_none(hints[name]) for name in fields[: len(call.args)]}
            is_spread = any(isinstance(one, ast.Starred) for one in call.args)
            if is_spread or len(call.args) >= WIDE or len(types) < len(call.args):
                yield call, fields


def test_a_wide_row_is_built_by_keyword():
    wrong = [
        f"{source.place(module, call)} {ast.unparse(call.func)}"
        for module, tree in source.modules().items()
        for call, _ in built_by_position(module, tree)
    ]
    assert not wrong, "\n".join(wrong)


class Wide(NamedTuple):
    name: str
    id: int
    venue_id: int | None
    is_open: bool = True
    digest: bytes = b""


@pytest.mark.parametrize(
    ("text", "is_refused"),
    [
        ("Wide('a', 1, 2)", True),
        ("Wide(*parties, venue_id=2)", True),
        ("Wide('a', 1, venue_id=2)", False),
        ("Wide(name='a', id=1, venue_id=2)", False),
    ],
)
def test_a_wide_row_that_is_built_by_position_is_found(text, is_refused):
    assert bool(list(built_by_position(SimpleNamespace(Wide=Wide), ast.parse(text)))) == is_refused
