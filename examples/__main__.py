"""The `fairhall` command, with each game in `examples/games` registered, and with `add-tables`."""

from pathlib import Path

from fairhall._internal import registry
from fairhall._internal.commandline import options

GAMES = Path(__file__).with_name("games")


def add_tables(data_dir: options.DataDir = None) -> None:
    """Make a demo's database if there is none, and run each example's tables.sql in it."""
    import psycopg

    from fairhall._internal.store.install.cluster import OWNER_ROLE, Cluster
    from fairhall._internal.store.install.migrate import migrate_private

    settings = options.load(None, demo=True, data_dir=data_dir)
    cluster = Cluster(settings.folder, settings.postgres_bin)
    with cluster.in_use():
        migrate_private(cluster)
        with psycopg.connect(cluster.url(OWNER_ROLE)) as owner:
            for tables in sorted(GAMES.glob("*/tables.sql")):
                owner.execute(tables.read_bytes())


if __name__ == "__main__":
    for manifest in sorted(GAMES.glob("*/game.py")):
        registry.PACKAGES[manifest.parent.name] = f"examples.games.{manifest.parent.name}"

    from fairhall._internal.cli import main  # Only now, because it reads the registry as it loads.

    main.app.command()(add_tables)
    main.main()
