"""`fairhall simulate`."""

import asyncio
import json
from pathlib import Path
from typing import Annotated

import typer

from fairhall._internal.commandline import options


def simulate(
    url: Annotated[str, typer.Option(help="A demo server's address.")] = "http://127.0.0.1:8000",
    authority: Annotated[
        Path | None, typer.Option(help="For https://, the server's own authority, from its /authority.crt.")
    ] = None,
    seconds: Annotated[float, typer.Option(min=0, max=86_400, help="How long to start new rounds for.")] = 10,
    players: Annotated[int, typer.Option(min=1, max=200, help="Players of each game.")] = 4,
    game: Annotated[list[str] | None, typer.Option(help="Play only this game. It can be repeated.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Play every game against a demo server, through the public API."""
    from fairhall._internal.simulation import crowd

    tally = asyncio.run(crowd.play(url, seconds, players, game, authority))
    for error in tally.errors[:10]:
        options.say(error)
    rounds = {name: len(played) for name, played in tally.rounds.items()}
    if as_json:
        typer.echo(json.dumps({"rounds": rounds, "errors": len(tally.errors)}))
    else:
        typer.echo(
            "\n".join(
                f"{name}: {count:,}" for name, count in (rounds | {"errors": len(tally.errors)}).items()
            )
        )
    raise typer.Exit(1 if tally.errors else 0)
