"""Fairhall tells that a database has gone back in time by its cluster and its timeline, which some services hide."""

from fairhall._internal.store.install.cluster import SERVER_ROLE

TIMELINE_SQL = """(
    SELECT CASE WHEN NOT pg_is_in_recovery() THEN left(pg_walfile_name(pg_current_wal_lsn()), 8) ELSE '' END
    FROM pg_control_system()
)"""
"""It calls each function that `present_identity` does, so a database that lacks one is found out at once."""

REFUSALS = ("42501", "55000", "0A000", "42883")
"""The SQLSTATEs of a function that is not granted, not allowed as the server is set, not supported, or not there."""


def advice(cause: object) -> str:
    return (
        f"The database does not give the position of its log: {str(cause).splitlines()[0]}. Fairhall needs it to "
        "notice a database that has gone back in time. Have a superuser grant EXECUTE on pg_current_wal_lsn(), "
        f"pg_walfile_name(pg_lsn) and pg_control_system() to the database's owner and to {SERVER_ROLE}. "
        "Aurora also needs wal_level = logical, which rds.logical_replication = 1 sets."
    )
