"""`fairhall records`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fairhall._internal.commandline import options

if TYPE_CHECKING:
    from fairhall._internal.store.database import Store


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
    from fairhall._internal.rounds.catalogue import GAMES, named, unregistered
    from fairhall._internal.rounds.records import export, left_out

    games = {name: named(name) for name in game or GAMES}
    settings = options.load(
        config, demo=demo, data_dir=data_dir, database_url=database_url, key_file=key_file
    )
    start, progress = since and since.replace(tzinfo=UTC), options.counter("records written")

    async def write(store: "Store") -> tuple[dict[str, int], list[str]]:
        counts = await export(store, games, out, start, progress)
        return counts, [] if game else await left_out(store, games, start)

    counts, missed = options.with_store(settings, write)
    for name, count in counts.items():
        typer.echo(f"{name}: {count:,}")
    for name in missed:
        typer.echo(f"WRONG  {name}: none written. {unregistered(name).sentence}")
    raise typer.Exit(1 if missed else 0)
