"""An exclusion binds every account for which its person's ID has been shown."""

from fairhall._internal.store.migrations import run_sql

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    run_sql("0015_people.sql")
