"""`odds keno`, `rng keno` and `keno-tables`."""

import asyncio
from pathlib import Path

import typer

from examples.games.keno import rules
from fairhall._internal.commandline import options
from fairhall._internal.commandline.outcomes import Outcomes

RNG_HELP = "The 4 balls of a draw on each line."


def odds() -> None:
    """Exact odds of each prize, and the return."""
    for hits in rules.Terms().prizes:
        typer.echo(f"{hits} hits: 1 in {float(1 / rules.chance(hits)):.2f}")
    typer.echo(f"Return: {float(rules.return_to_player(rules.Terms())):.2%}")


def outcomes() -> Outcomes:
    from examples.games.keno import proof

    return Outcomes(proof.draw_balls, rules.NUMBERS, str, rules.DRAWN, "balls")


def keno_tables(data_dir: options.DataDir = None) -> None:
    """Add the game's tables to a demo's data folder."""
    import psycopg

    from fairhall._internal.store.install import opening
    from fairhall._internal.store.install.cluster import OWNER_ROLE

    settings = options.load(None, demo=True, data_dir=data_dir)

    async def add() -> None:
        with opening.private_cluster(settings, create=True) as cluster:
            async with opening.open_store(settings, cluster, serving=True):
                with psycopg.connect(cluster.url(OWNER_ROLE) if cluster else "") as owner:
                    owner.execute(Path(__file__).with_name("tables.sql").read_bytes())

    asyncio.run(add())


COMMANDS = (keno_tables,)
