"""Which history the database is on, the nodes' heartbeats, a clock that never goes back, and outages."""

from fairhall._internal.store.migrations import run_sql

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    run_sql("0007_continuity.sql", "0007_clock.sql")
