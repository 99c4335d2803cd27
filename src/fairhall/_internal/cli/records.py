"""`fairhall records`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from fairhall._internal.commandline import options


def records(
    out: Annotated[Path, typer.Option(help="The folder to write to. Records already there are kept.")],
    game: Annotated[list[str] | None, typer.Option(help="Only this game. It can be repeated.")] = None,
    since: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="Only rounds that ended on or after this UTC date."),
    ] = None,
    demo: options.Demo = None,
    data_dir: options.DataDir = None,
    database_url: options.DatabaseUrl = None,
    key_file: options.KeyFile = None,
    config: options.Config = None,
) -> None:
    """Write each ended round's signed record to OUT/GAME, and the public key to OUT/public-key.pem."""
    from fairhall._internal.rounds.catalogue import GAMES, named
    from fairhall._internal.rounds.records import export

    games = {name: named(name) for name in game or GAMES}
    settings = options.load(
        config, demo=demo, data_dir=data_dir, database_url=database_url, key_file=key_file
    )
    progress = options.counter("records written")
    counts = options.with_store(
        settings, lambda store: export(store, games, out, since and since.replace(tzinfo=UTC), progress)
    )
    for name, count in counts.items():
        typer.echo(f"{name}: {count:,}")
