"""`fairhall migrate`."""

import os

import typer

from fairhall._internal.commandline import options


def migrate(
    demo: options.Demo = None,
    data_dir: options.DataDir = None,
    database_url: options.DatabaseUrl = None,
    config: options.Config = None,
) -> None:
    """Bring the database up to date, as its owner.

    If the role fairhall_server is missing it is made, with the password in FAIRHALL_SERVER_PASSWORD.
    """
    from fairhall._internal.store.install import migrate as migrations
    from fairhall._internal.store.install import opening, schema

    settings = options.load(config, demo=demo, data_dir=data_dir, database_url=database_url)
    with opening.private_cluster(settings, create=True) as cluster:
        if cluster is not None:
            found = migrations.migrate_private(cluster)
        elif settings.database_url is not None:
            url = settings.database_url.get_secret_value()
            found = migrations.migrate(url, os.environ.get("FAIRHALL_SERVER_PASSWORD"))
    newest = schema.REVISIONS[-1]
    typer.echo(
        f"The schema is already {newest}."
        if found == newest
        else f"Migrated from {found or 'nothing'} to {newest}."
    )
