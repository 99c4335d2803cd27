"""What a database, its user and its URL must be before a real installation is served from them."""

from typing import NamedTuple

from fairhall._internal.refusals import Refusal
from fairhall._internal.store.connection import urls
from fairhall._internal.store.install import durability
from fairhall._internal.store.install.cluster import SERVER_ROLE
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query


class _Power(NamedTuple):
    role: str
    power: str


# A login can become any role that it is a member of, and can undo a `role` that its URL sets.
# Before PostgreSQL 16, whoever may make roles may also join any but a superuser.
# A function made in the schema could stand in for one that ledger_post calls with its owner's rights.
_POWER = Query[_Power](
    """WITH ledger AS (
           SELECT oid, relowner, relnamespace FROM pg_class
           WHERE oid IN ('ledger_transactions'::regclass, 'ledger_entries'::regclass, 'ledger_balances'::regclass)
       )
       SELECT rolname::text AS role, power
       FROM pg_roles r CROSS JOIN ledger CROSS JOIN LATERAL (VALUES
           (1, r.rolsuper, 'is a superuser'),
           (2, r.oid = relowner, 'owns its tables'),
           (3, r.oid = (SELECT datdba FROM pg_database WHERE datname = current_catalog), 'owns the database'),
           (4, has_table_privilege(r.oid, ledger.oid, 'DELETE, TRUNCATE, TRIGGER')
               OR has_any_column_privilege(r.oid, ledger.oid, 'INSERT, UPDATE'),
               'may write to ' || ledger.oid::regclass),
           (5, r.rolcreaterole AND current_setting('server_version_num')::int < 160000, 'has CREATEROLE'),
           (6, rolname IN ('pg_write_server_files', 'pg_execute_server_program'), 'may write the server''s files'),
           (7, has_schema_privilege(r.oid, relnamespace, 'CREATE'),
               'has CREATE on the schema ' || relnamespace::regnamespace)
       ) powers (rank, is_held, power)
       WHERE is_held AND pg_has_role(session_user, r.oid, 'MEMBER')
       ORDER BY rolname <> session_user, rank, power LIMIT 1"""
)


def check_url(url: str) -> None:
    """Call it before connecting, since the protection may be what keeps the password from an impostor."""
    try:
        unchecked = urls.parse(url).unchecked
    except ValueError:
        return  # Connecting refuses it, with the cause.
    if unchecked:
        raise Refusal(
            "unenforced-url",
            f"The database's URL asks for {' and '.join(unchecked)}, which Fairhall's driver cannot enforce. "
            "Take that out, and use sslmode=verify-full with a file in sslrootcert.",
        )


async def check_database(db: Reader) -> None:
    if unsafe := (await durability.read(db, declared_strict=False)).warnings:
        raise Refusal(
            "unsafe-database", f"{' '.join(unsafe.values())} Set {' and '.join(unsafe)} to on, and reload it."
        )
    if found := await db.first(_POWER()):
        raise Refusal(
            "unsafe-role",
            f"This database user could alter the ledger: {found.role} {found.power}. "
            f"Serve as {SERVER_ROLE}, with no more than `fairhall migrate` grants it.",
        )
