"""A jump of the clock is not followed, a copied data folder is noticed, and older paper is not paid on trust."""

from fairhall._internal.store.migrations import run_sql

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    run_sql("0016_clock.sql", "0016_older_paper.sql")
