"""The product's and the examples' source, with the objects that its names stand for."""

import ast
import builtins
from functools import cache
from importlib import import_module
from inspect import isclass, ismodule

from tests.support.files import ROOT


@cache
def modules():
    """Each module, imported, with its syntax tree. `lab` needs an extra, and it and migrations have no commands."""
    found = {}
    for top, start in ((ROOT / "src", "fairhall/_internal"), (ROOT, "examples")):
        for file in sorted((top / start).rglob("*.py")):
            parts = file.relative_to(top).with_suffix("").parts
            if not {"migrations", "lab", "__main__"} & {*parts}:
                module = import_module(".".join(parts).removesuffix(".__init__"))
                found[module] = ast.parse(file.read_text())
    return found


def meaning(module, node):
    """What a name such as `Refusal` or `venues.get` stands for in a module. A local name gives None."""
    if isinstance(node, ast.Name):
        return vars(module).get(node.id, getattr(builtins, node.id, None))
    if isinstance(node, ast.Subscript):
        return meaning(module, node.value)
    if isinstance(node, ast.Attribute) and (ismodule(owner := meaning(module, node.value)) or isclass(owner)):
        return getattr(owner, node.attr, None)
    return None


def place(module, node):
    return f"{module.__name__.removeprefix('fairhall._internal.')}:{node.lineno}"
