"""The refusal codes in a tree of source files. Nothing lists them, so they are read from where they are raised."""

import ast
import re

_CODE = re.compile(r"[a-z]+(-[a-z0-9]+)*")
_SENDERS = {"Refusal", "Fault", "problem", "try_again", "_refuse", "__init__"}

# The codes that are put together at run time, by the fixed part of their f-string.
_COMPOSED = {
    "claim-{}": ("lodged", "signed", "approved", "declined", "paid"),
    "ticket-{}": ("undrawn", "lost", "paid", "expired", "refundable", "refunded"),
    "{}-limit": ("deposit", "loss"),
}
_PRIVATE = {"needs-to-wait"}  # It is caught before any caller sees it.


def raised(package):
    """A code that is put together in a way that `_COMPOSED` does not list raises KeyError, so that none is missed."""
    nodes = _nodes(package)
    senders = set(_SENDERS)
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    while more := {one.name for one in classes if senders & set(map(_name, one.bases))} - senders:
        senders |= more
    constants = {
        _name(node.targets[0]): node.value
        for node in nodes
        if isinstance(node, ast.Assign) and _is_text(node.value) and (_name(node.targets[0]) or "").isupper()
    }
    found = set()
    for call in (node for node in nodes if isinstance(node, ast.Call) and _name(node.func) in senders):
        for given in call.args[:-1]:  # The sentence comes after the code.
            given = constants.get(_name(given), given)
            if isinstance(given, ast.JoinedStr) and _CODE.fullmatch(_template(given).replace("{}", "a")):
                found |= {_template(given).format(word) for word in _COMPOSED[_template(given)]}
            else:
                choices = [given.body, given.orelse] if isinstance(given, ast.IfExp) else [given]
                found |= {one.value for one in choices if _is_text(one) and _CODE.fullmatch(one.value)}
    return sorted(found - _PRIVATE)


def missing(codes, package):
    """Those that the source can no longer spell. Any string counts, so that a code may move into a table."""
    nodes = _nodes(package)
    strings = {node.value for node in nodes if _is_text(node)}
    templates = {_template(node) for node in nodes if isinstance(node, ast.JoinedStr)} & _COMPOSED.keys()
    strings |= {template.format(word) for template in templates for word in strings}
    return [code for code in codes if code not in strings]


def _nodes(package):
    return [node for file in sorted(package.rglob("*.py")) for node in ast.walk(ast.parse(file.read_bytes()))]


def _name(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def _is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _template(f_string):
    return "".join(part.value if _is_text(part) else "{}" for part in f_string.values)
