"""`fairhall new-key`."""

from pathlib import Path
from typing import Annotated

import typer

from fairhall._internal.refusals import Refusal


def new_key(file: Annotated[Path, typer.Argument(help="Where to write it.", show_default=False)]) -> None:
    """Make a key file, to hand to every node before the first start."""
    from fairhall._internal.store import keys

    if file.exists():
        raise Refusal("key-file", f"{file} exists already, and is left alone.")
    keys.create(file)
    typer.echo(f"Made {file}, with the fingerprint {keys.load(file).fingerprint}.")
