"""The `lab` extra, which most installations go without."""

import shlex
import sys
from importlib.util import find_spec

from fairhall._internal.refusals import Unavailable

_PACKAGES = ("matplotlib", "numba", "numpy", "scipy")

# A wheel or a git+ URL leaves no folder to install from, and after `make demo` a bare pip is another environment's.
INSTALL = f"To add it, run: {shlex.join([sys.executable, '-m', 'pip', 'install', *_PACKAGES])}"


def installed() -> bool:
    return all(find_spec(package) for package in _PACKAGES)


def require(what: str) -> None:
    if not installed():
        raise Unavailable("no-lab", f"{what} needs the lab extra. {INSTALL}")
