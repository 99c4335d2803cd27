"""The `lab` extra, which most installations go without."""

from importlib.util import find_spec

from fairhall._internal.refusals import Unavailable

INSTALL = "In Fairhall's folder, run: pip install '.[lab]'"


def installed() -> bool:
    return all(find_spec(package) for package in ("matplotlib", "numba", "numpy", "scipy"))


def require(what: str) -> None:
    if not installed():
        raise Unavailable("no-lab", f"{what} needs the lab extra. {INSTALL}")
