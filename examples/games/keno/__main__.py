"""The `fairhall` command with this game registered, and with one more subcommand, `keno-tables`."""

from fairhall._internal import registry

registry.PACKAGES["keno"] = __package__

from fairhall._internal.cli.main import main  # noqa: E402 (It reads the registry as it loads.)

main()
