"""The pipeline's functions: taking locks, and writing the trail, alerts and events in bulk."""

from fairhall._internal.store.migrations import run_sql

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    run_sql("0009_pipeline.sql")
