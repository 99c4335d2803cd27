"""`fairhall new-key` and `rotate-keys`."""

from pathlib import Path
from typing import Annotated

import typer

from fairhall._internal.commandline import options
from fairhall._internal.refusals import Refusal


def new_key(file: Annotated[Path, typer.Argument(help="Where to write it.", show_default=False)]) -> None:
    """Make a key file, to hand to every node before the first start."""
    from fairhall._internal.store.secrets import keys

    if file.exists():
        raise Refusal("key-file", f"{file} exists already, and is left alone.")
    keys.create(file)
    typer.echo(f"Made {file}, with the fingerprint {keys.load(file).fingerprint}.")


def rotate_keys(
    demo: options.Demo = None,
    data_dir: options.DataDir = None,
    database_url: options.DatabaseUrl = None,
    key_file: options.KeyFile = None,
    config: options.Config = None,
) -> None:
    """Change the signing and encryption keys, while play goes on. The old key vouches for the new one."""
    from fairhall._internal.store.secrets import rotation

    settings = options.load(
        config, demo=demo, data_dir=data_dir, database_url=database_url, key_file=key_file
    )
    typer.echo(f"Records are now signed with the key {options.with_store(settings, rotation.rotate)}.")
    options.say("The key file has changed. Replace every copy of it that you keep, and take a backup.")
