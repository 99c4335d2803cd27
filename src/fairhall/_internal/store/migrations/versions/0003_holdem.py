"""Pacific Hold'em Poker."""

from fairhall._internal.store.migrations import run_sql

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    run_sql("0003_holdem.sql")
