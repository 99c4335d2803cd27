"""A witness is given up only with a signed removal."""

from fairhall._internal.store.migrations import run_sql

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    run_sql("0018_witness_removals.sql")
