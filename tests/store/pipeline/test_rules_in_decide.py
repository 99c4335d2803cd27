"""A load may refuse only because what was named is not there, or is not the caller's to see. Rules go in `decide`.

Every function that takes a `Loader` is read, with all that it calls. Its inner functions are not, since they are steps.
A method whose class is not plain from the call is taken for each of that name that the caller's imports could reach.
"""

import ast
from collections import defaultdict
from inspect import getmodule, isclass, isfunction, ismodule
from types import ModuleType
from typing import NamedTuple, get_type_hints

import pytest

from fairhall._internal.refusals import NotFound, Refusal, Unidentified
from tests.store import source

ABSENCES = (NotFound, Unidentified)
# These refuse for an absence too, though their codes have another status than 404.
ALSO_ABSENCES = {
    "staff.members.Staff.reach",  # The venue is not the caller's.
    "accounts.accounts.load_presented",  # The slip and PIN no longer open an account.
    "staff.second_person.Pair.require_unused",  # The approval is gone.
    "games.holdem.tickets.by_paper",  # The paper is no longer a ticket's.
    "tills.tills.own_all",  # The caller's venue was retired while the request was on its way.
    "store.clock.zone",  # There is no such zone.
    "games.starship.rules.tables.Rules.table",  # There is no such table of prizes.
    "store.secrets.key_changes.follow",  # The key file lacks the key.
}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Function(NamedTuple):
    module: ModuleType
    owner: type | None
    node: ast.AST

    @property
    def name(self):
        inside = f"{self.owner.__name__}." if self.owner else ""
        return f"{self.module.__name__.removeprefix('fairhall._internal.')}.{inside}{self.node.name}"


def run_at_once(node):
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (*_FUNCTIONS, ast.Lambda)):
            yield child
            yield from run_at_once(child)


class Program:
    def __init__(self, modules):
        self.modules, self.functions, self.methods, self.loads = modules, {}, defaultdict(list), []
        for module, tree in modules.items():
            for top in tree.body:
                owner = vars(module)[top.name] if isinstance(top, ast.ClassDef) else None
                for node in top.body if owner else [top]:
                    if isinstance(node, _FUNCTIONS):
                        function = Function(module, owner, node)
                        self.functions[module.__name__, f"{top.name}.{node.name}" if owner else node.name] = (
                            function
                        )
                        # The verifier's classes share names such as `read` and `add`, and no load uses them.
                        if owner and ".proof." not in module.__name__:
                            self.methods[node.name].append(function)
                self.loads += [Function(module, owner, node) for node in ast.walk(top) if is_load(node)]

    def reachable(self, module):
        found, waiting = set(), [module]
        while waiting:
            if (one := waiting.pop()) in self.modules and one not in found:
                found.add(one)
                waiting += [
                    getmodule(it)
                    for it in vars(one).values()
                    if ismodule(it) or isclass(it) or isfunction(it)
                ]
        return found

    def called(self, caller, func):
        target = source.meaning(caller.module, func)
        if target is None and isinstance(func, ast.Attribute):
            if getattr(func.value, "id", None) in ("self", "cls"):
                target = getattr(caller.owner, func.attr, None)
            elif named := self.methods[func.attr]:
                reachable = self.reachable(caller.module)
                return [one for one in named if one.module in reachable]
        name = getattr(target, "__module__", None), getattr(target, "__qualname__", None)
        return [self.functions[name]] if name in self.functions else []

    def rules_in_loads(self):
        """For each `raise` that a load can reach, a chain of calls that leads to it."""
        found, waiting = [], [(load, load.name) for load in self.loads]
        seen = set(self.loads)
        while waiting:
            function, chain = waiting.pop()
            if function.name in ALSO_ABSENCES:
                continue
            for node in run_at_once(function.node):
                if isinstance(node, ast.Raise) and node.exc and is_rule(function.module, node.exc):
                    found.append(f"{chain}, line {node.lineno}")
                elif isinstance(node, ast.Call):
                    new = set(self.called(function, node.func)) - seen
                    seen |= new
                    waiting += [(one, f"{chain} > {one.name}") for one in new]
        return sorted(found)


def is_load(node):
    return isinstance(node, ast.AsyncFunctionDef) and any(
        one.annotation and ast.unparse(one.annotation).strip("'") == "Loader" for one in node.args.args
    )


def is_rule(module, raised):
    """What cannot be told from the source counts as one."""
    kind = source.meaning(module, raised.func if isinstance(raised, ast.Call) else raised)
    if isfunction(kind):
        kind = get_type_hints(kind)["return"]
    return not isclass(kind) or (issubclass(kind, Refusal) and not issubclass(kind, ABSENCES))


def test_no_load_applies_a_rule():
    program = Program(source.modules())
    wrong = program.rules_in_loads()
    assert not wrong, "\n".join(wrong)
    assert len(program.loads) > 100 and {one.name for one in program.functions.values()} >= ALSO_ABSENCES


EXAMPLE = """
from fairhall._internal.refusals import Malformed, NotFound
class Hall:
    def require_open(self):
        raise Malformed("shut", "")
def check(hall):
    hall.require_open()
async def load(tx: "Loader"):
    {}
"""


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("raise Malformed('no', '')", ["example.load, line 9"]),
        ("check(await tx.hall())", ["example.load > example.check > example.Hall.require_open, line 5"]),
        ("raise NotFound('unknown', '')", []),
        ("return lambda plan: check(tx)", []),
    ],
)
def test_a_rule_in_a_load_is_found(body, found):
    module, text = ModuleType("example"), EXAMPLE.format(body)
    exec(text, vars(module))
    assert Program({module: ast.parse(text)}).rules_in_loads() == found
