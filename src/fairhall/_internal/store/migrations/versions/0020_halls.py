"""A hall's evening belongs to the hall, whichever games it plays, and a day may have several sessions."""

from fairhall._internal.store.migrations import run_sql

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    run_sql("0020_halls.sql")
