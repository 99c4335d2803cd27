"""Bring a database up to date, as its owner. All of it happens in one transaction, under a lock."""

from collections.abc import Iterator
from contextlib import contextmanager

import alembic.command
import alembic.config
import psycopg
import sqlalchemy
from alembic.migration import MigrationContext
from psycopg import sql

from fairhall._internal.refusals import Refusal, Unavailable
from fairhall._internal.store.connection import log_position
from fairhall._internal.store.install import programs, schema
from fairhall._internal.store.install.cluster import DATABASE, OWNER_ROLE, SERVER_ROLE, Cluster

_LOCK = "SELECT pg_advisory_xact_lock(1, 0)"


def migrate(owner_url: str, server_password: str | None = None) -> str | None:
    """Returns the revision that the database had. The password is used only if the role has to be made."""
    with as_owner(owner_url, "migrated") as connection:
        found = MigrationContext.configure(connection).get_current_revision()
        if not schema.is_current(found):
            upgrade(connection, "head", server_password)
        return found


def migrate_private(cluster: Cluster) -> str | None:
    make_private_database(cluster)
    return migrate(cluster.url(OWNER_ROLE), cluster.password(SERVER_ROLE))


def make_private_database(cluster: Cluster) -> None:
    with psycopg.connect(cluster.url(OWNER_ROLE, "postgres"), autocommit=True) as connection:
        connection.execute("SELECT pg_advisory_lock(1, 0)")
        if not connection.execute("SELECT FROM pg_database WHERE datname = %s", [DATABASE]).rowcount:
            connection.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(DATABASE)))


@contextmanager
def as_owner(owner_url: str, done: str) -> Iterator[sqlalchemy.Connection]:
    """One transaction, under the lock. A failure is refused as "Nothing was `done`"."""
    engine = sqlalchemy.create_engine(
        "postgresql+psycopg://",
        creator=lambda: psycopg.connect(
            owner_url, connect_timeout=10, client_encoding="UTF8", target_session_attrs="read-write"
        ),
        poolclass=sqlalchemy.NullPool,
    )
    try:
        with engine.begin() as connection:
            if (connection.dialect.server_version_info or (0,)) < (programs.OLDEST,):
                raise Refusal("old-postgresql", f"Fairhall needs PostgreSQL {programs.OLDEST} or later.")
            _require_log_position(driver_of(connection))
            connection.exec_driver_sql("SET LOCAL synchronous_commit = on")
            connection.exec_driver_sql(_LOCK)
            yield connection
    except (sqlalchemy.exc.DBAPIError, psycopg.Error) as error:
        cause = getattr(error, "orig", error)
        advice = (
            " Connect as the database's owner."
            if isinstance(cause, psycopg.errors.InsufficientPrivilege)
            else ""
        )
        raise Unavailable("migration", f"Nothing was {done}: {str(cause).splitlines()[0]}.{advice}") from None


def _require_log_position(driver: psycopg.Connection) -> None:
    try:
        driver.execute(f"SELECT {log_position.TIMELINE_SQL}")
    except psycopg.Error as error:
        if error.sqlstate in log_position.REFUSALS:
            raise Unavailable("no-log-position", log_position.advice(error)) from None
        raise


def upgrade(connection: sqlalchemy.Connection, revision: str, server_password: str | None) -> None:
    _make_server_role(driver_of(connection), server_password)
    config = alembic.config.Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(schema.MIGRATIONS).replace("%", "%%"))
    alembic.command.upgrade(config, revision)


def driver_of(connection: sqlalchemy.Connection) -> psycopg.Connection:
    driver = connection.connection.driver_connection
    if not isinstance(driver, psycopg.Connection):
        raise TypeError("Migrations run on psycopg.")
    return driver


def _make_server_role(driver: psycopg.Connection, password: str | None) -> None:
    if driver.execute("SELECT FROM pg_roles WHERE rolname = %s", [SERVER_ROLE]).rowcount:
        return
    # Hashed here, so that the password cannot reach PostgreSQL's log.
    hashed = password and driver.pgconn.encrypt_password(password.encode(), SERVER_ROLE.encode()).decode()
    try:
        driver.execute(
            sql.SQL("CREATE ROLE {} LOGIN PASSWORD {}").format(sql.Identifier(SERVER_ROLE), hashed or None)
        )
    except psycopg.errors.InsufficientPrivilege:
        raise Refusal(
            "no-server-role",
            f"The role {SERVER_ROLE} does not exist, and this user may not make it. "
            f"Have a superuser run: CREATE ROLE {SERVER_ROLE} LOGIN PASSWORD '...'",
        ) from None
