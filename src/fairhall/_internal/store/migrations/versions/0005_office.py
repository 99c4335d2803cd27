"""The back office."""

from fairhall._internal.store.migrations import run_sql

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    run_sql("0005_totals.sql")
    run_sql("0005_office.sql")
