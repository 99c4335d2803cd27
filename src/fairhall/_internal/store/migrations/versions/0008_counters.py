"""The operator's day in the totals, sums held for corrections, visits, and terminals that lose a game."""

from fairhall._internal.store.migrations import run_sql

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    run_sql("0008_totals.sql", "0008_counters.sql")
