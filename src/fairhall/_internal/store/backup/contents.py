"""What the frames hold: a manifest, and then each table's name and its rows in COPY's text format."""

from datetime import datetime

from pydantic import BaseModel, Field

MANIFEST, TABLE, ROWS = b"M", b"T", b"R"

TABLES = """
    SELECT relname::text, ARRAY(
        SELECT attname::text FROM pg_attribute
        WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum
    ) FROM pg_class c
    WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND relname <> 'alembic_version' ORDER BY 1"""
"""Each with the columns that are not generated."""

SEQUENCES = "SELECT relname::text FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'S'"

NEWEST_MOMENT = """SELECT greatest(
    (SELECT max(at) FROM node_heartbeats), (SELECT at FROM ledger_transactions ORDER BY id DESC LIMIT 1),
    (SELECT at FROM trail ORDER BY id DESC LIMIT 1), (SELECT created_at FROM installation)
)"""


class Manifest(BaseModel):
    """The schema is not in a backup. The migrations make it again, up to `revision`."""

    revision: str
    taken_at: datetime
    demo: bool
    key_file: str = Field(repr=False)
    tables: dict[str, list[str]]
    sequences: dict[str, tuple[int, bool]]
    """The last value, and whether it has been used."""
