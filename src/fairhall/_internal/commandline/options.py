"""The options that commands share, and the store that they open."""

import asyncio
import io
import os
import stat
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from fairhall._internal import settings
from fairhall._internal.refusals import Refusal, Unavailable
from fairhall._internal.settings import Settings

if TYPE_CHECKING:
    from fairhall._internal.store.database import Store

T = TypeVar("T")

Config = Annotated[Path | None, typer.Option(help="A TOML file of settings.", show_default=False)]
DataDir = Annotated[
    Path | None, typer.Option(help="The folder of the private cluster and the key file.", show_default=False)
]
DatabaseUrl = Annotated[
    str | None, typer.Option(help="Use this PostgreSQL database instead.", show_default=False)
]
KeyFile = Annotated[
    Path | None, typer.Option(help="The key file, if not in the data folder.", show_default=False)
]
Demo = Annotated[
    bool | None, typer.Option("--demo", help="Use the demo, which has play money.", show_default=False)
]
BeaconInfo = Annotated[
    Path | None, typer.Option(help="A drand chain's info, as JSON.", show_default="quicknet's")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def say(sentence: str) -> None:
    """Progress and warnings, which stay out of a command's result."""
    typer.echo(sentence, err=True)


def start_csv() -> None:
    """Excel reads a file as UTF-8 only if it begins with a byte order mark. A pipe's reader would trip on one."""
    with suppress(io.UnsupportedOperation):
        target = os.fstat(sys.stdout.fileno())
        if isinstance(sys.stdout, io.TextIOWrapper) and stat.S_ISREG(target.st_mode) and not target.st_size:
            sys.stdout.reconfigure(encoding="utf-8")
            sys.stdout.write("\ufeff")


def counter(what: str) -> Callable[[], None]:
    """Counts each call, and tells the count every few seconds of a long job."""
    count, told = 0, time.monotonic()

    def one_more() -> None:
        nonlocal count, told
        count += 1
        if time.monotonic() - told > 3:
            say(f"{count:,} {what}")
            told = time.monotonic()

    return one_more


def load(config: Path | None, **flags: object) -> Settings:
    for sentence in settings.stray_variables():
        say(sentence)
    return settings.load(config, **flags)


def require_installation(chosen: Settings) -> None:
    """The demo never stands in for an installation that is missing. Someone who did mean it is told how to say so."""
    from fairhall._internal.store.install.cluster import Cluster

    demo = chosen.model_copy(update={"demo": True})
    if chosen.database_url is None and not Cluster(chosen.folder).exists and Cluster(demo.folder).exists:
        raise Refusal(
            "no-installation",
            f"There is no Fairhall data in {chosen.folder}. Name its folder in --data-dir, or add --demo for the demo.",
        )


def with_store(chosen: Settings, work: Callable[["Store"], Awaitable[T]]) -> T:
    """Work on an installation that exists, whether or not its server is running."""
    from fairhall._internal.store.connection.faults import OUTAGES, explain
    from fairhall._internal.store.install import opening
    from fairhall._internal.store.install.cluster import Cluster

    require_installation(chosen)

    async def opened(cluster: Cluster | None) -> T:
        try:
            async with opening.open_store(chosen, cluster, serving=False) as store:
                return await work(store)
        except OUTAGES as error:
            raise Unavailable("cut-short", f"The work was cut short: {explain(error)}") from None

    with opening.private_cluster(chosen, create=False) as cluster:
        return asyncio.run(opened(cluster))
