"""The hold on a restored system, epochs, and void draws."""

from fairhall._internal.store.migrations import run_sql

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    run_sql("0006_recovery.sql")
