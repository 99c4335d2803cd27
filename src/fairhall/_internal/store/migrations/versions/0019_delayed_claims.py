"""A BIG claim that came in time is paid, even if its game was settled without it."""

from fairhall._internal.store.migrations import run_sql

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    run_sql("0019_delayed_claims.sql")
