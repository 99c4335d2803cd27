"""The `fairhall` command without the `lab` extra, and in this process, where what it imports is loaded once."""

import sys

from fairhall._internal.cli.main import app

ADD_LAB = "-m pip install matplotlib numba numpy scipy"
WITHOUT_LAB = (
    sys.executable,
    "-c",
    "import sys; sys.modules.update(dict.fromkeys(['matplotlib', 'numba', 'numpy', 'scipy']));"
    "from fairhall._internal.cli.main import main; main()",
)


def invoke(*arguments):
    return app(list(map(str, arguments)), standalone_mode=False) or 0
