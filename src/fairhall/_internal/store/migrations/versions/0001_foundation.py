"""What every game stands on."""

from fairhall._internal.store.migrations import run_sql

revision = "0001"
down_revision = None


def upgrade() -> None:
    run_sql("0001_store.sql", "0001_ledger.sql", "0001_venues.sql", "0001_accounts.sql", "0001_rounds.sql")
