"""`fairhall backup`, `restore` and `hold`."""

import asyncio
import getpass
import os
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from fairhall._internal.commandline import options
from fairhall._internal.refusals import Malformed

_VARIABLE = "FAIRHALL_BACKUP_PASSPHRASE"
_HELD = "It is HELD: there is no play and no payment until an administrator releases it, in the Office's Overview."

File = Annotated[Path, typer.Argument(metavar="FILE", help="The backup.")]


def backup(
    file: File,
    demo: options.Demo = None,
    data_dir: options.DataDir = None,
    database_url: options.DatabaseUrl = None,
    key_file: options.KeyFile = None,
    config: options.Config = None,
) -> None:
    """Write the database and the keys to one encrypted file, while play goes on.

    The passphrase comes from FAIRHALL_BACKUP_PASSPHRASE, or is asked for.
    """
    from fairhall._internal.store.backup import saving
    from fairhall._internal.store.install import opening
    from fairhall._internal.store.install.cluster import OWNER_ROLE

    settings = options.load(
        config, demo=demo, data_dir=data_dir, database_url=database_url, key_file=key_file
    )
    options.require_installation(settings)
    saving.require_replaceable(file)
    passphrase = _passphrase(twice=True)
    with opening.private_cluster(settings, create=False) as cluster:
        if cluster is not None:
            url = cluster.url(OWNER_ROLE)
        elif settings.database_url is not None:
            url = settings.database_url.get_secret_value()
        saved = asyncio.run(saving.save(url, settings.key_path, file, passphrase, options.counter("MB read")))
        if not asyncio.run(saving.record(url, settings, saved)):
            options.say(
                "No primary could be written to, so the metric of the last backup's age will not show this one."
            )
    typer.echo(f"Wrote {file}: {file.stat().st_size:,} bytes, as of {_utc(saved.taken_at)}.")


def restore(
    file: Annotated[
        Path, typer.Argument(metavar="FILE|FOLDER", help="A backup, or the folder of automatic backups.")
    ],
    demo: options.Demo = None,
    data_dir: options.DataDir = None,
    database_url: options.DatabaseUrl = None,
    key_file: options.KeyFile = None,
    config: options.Config = None,
) -> None:
    """Restore a backup into an empty data folder, or into an empty database as its owner. The system starts held.

    The passphrase comes from FAIRHALL_BACKUP_PASSPHRASE, or is asked for.
    """
    from fairhall._internal.store.backup import restoring

    settings = options.load(
        config, demo=demo, data_dir=data_dir, database_url=database_url, key_file=key_file
    )
    progress = options.counter("MB loaded")
    if os.path.isdir(file):  # noqa: PTH112 (Path.is_dir raises on a closed folder.)
        done = restoring.restore_folder(settings, file, lambda: _passphrase(twice=False), progress)
    elif os.path.isfile(file):  # noqa: PTH113
        password = os.environ.get("FAIRHALL_SERVER_PASSWORD")
        done = restoring.restore(settings, file, _passphrase(twice=False), password, progress)
    else:
        raise Malformed("unreadable", f"There is no file or folder {file}.")
    for warning in done.warnings:
        options.say(warning)
    where = (
        f"the database, with its keys in {done.settings.key_path}"
        if settings.database_url
        else done.settings.folder
    )
    typer.echo(f"Restored the backup of {_utc(done.as_of)} into {where}.")
    if done.settings.demo:
        typer.echo("It is a demo, and is served with --demo.")
    typer.echo(_HELD)


def hold(
    demo: options.Demo = None,
    data_dir: options.DataDir = None,
    database_url: options.DatabaseUrl = None,
    key_file: options.KeyFile = None,
    config: options.Config = None,
) -> None:
    """Hold the system: no play and no payments until an administrator releases it.

    A server does this by itself after a promotion or a recovery. Use it for a copy of the database's files, such as
    a disk's snapshot, which nothing tells from the original.
    """
    from fairhall._internal.store.continuity.system_hold import place

    settings = options.load(
        config, demo=demo, data_dir=data_dir, database_url=database_url, key_file=key_file
    )
    options.with_store(settings, lambda store: place(store, "It was recovered from a copy of its database."))
    typer.echo(_HELD)


def _passphrase(*, twice: bool) -> str:
    if given := os.environ.get(_VARIABLE):
        return given
    if not (sys.stdin and sys.stdin.isatty()):
        raise Malformed(
            "no-passphrase", f"There is no terminal to ask for the passphrase at. Set {_VARIABLE}."
        )
    try:
        if not (typed := getpass.getpass("Passphrase: ")):
            raise Malformed("no-passphrase", "The passphrase cannot be empty.")
        if twice and getpass.getpass("The same again: ") != typed:
            raise Malformed("no-passphrase", "The two passphrases differ.")
    except EOFError:
        raise typer.Abort from None
    return typed


def _utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
