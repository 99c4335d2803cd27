"""Confirmed logins take the place of the safeguards' switch, and changes and approvals share one table."""

from fairhall._internal.store.migrations import run_sql

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    run_sql("0014_confirmations.sql", "0014_proposals.sql")
