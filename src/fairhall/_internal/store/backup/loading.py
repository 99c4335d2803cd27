"""Load a backup into an empty database, bring it up to date and hold it, all in one transaction."""

import select
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime

import psycopg
from psycopg.abc import Buffer
from psycopg.copy import LibpqWriter
from psycopg.sql import SQL, Identifier
from pydantic import ValidationError

from fairhall._internal.refusals import Refusal
from fairhall._internal.store.backup import contents
from fairhall._internal.store.backup.contents import Manifest
from fairhall._internal.store.backup.envelope import FRAME_BYTES, Reader, damaged
from fairhall._internal.store.install import migrate, schema


def examine(reader: Reader) -> Manifest:
    """Reads the whole file, so that damage anywhere is refused before anything has been made."""
    frames = reader.frames()
    try:
        manifest = Manifest.model_validate_json(next(frames, (b"", b""))[1])
    except ValidationError:
        raise damaged("it has no manifest") from None
    if manifest.revision not in schema.REVISIONS:
        raise Refusal(
            "backup-newer",
            f"This backup has schema {manifest.revision}, which is newer than this Fairhall's. Upgrade Fairhall.",
        )
    if [data for kind, data in frames if kind == contents.TABLE] != [
        name.encode() for name in manifest.tables
    ]:
        raise damaged("its tables are not the ones that it lists")
    return manifest


@contextmanager
def loaded(
    reader: Reader,
    manifest: Manifest,
    owner_url: str,
    server_password: str | None,
    progress: Callable[[], None],
) -> Iterator[list[str]]:
    """It commits as the block ends. Gives the tables that were left out, because they are not Fairhall's."""
    with migrate.as_owner(owner_url, "restored") as connection:
        db = migrate.driver_of(connection)
        if db.execute("SELECT FROM pg_class WHERE relnamespace = 'public'::regnamespace LIMIT 1").rowcount:
            raise Refusal(
                "not-empty", "The database is not empty. Restore into a new one, and do not migrate it first."
            )
        db.execute("SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0")
        migrate.upgrade(connection, manifest.revision, server_password)
        ours = [name for name, _ in db.execute(contents.TABLES)]
        if missing := set(ours) - set(manifest.tables):
            raise damaged(f"it lacks the table {min(missing)}")
        with _unguarded(db, ours):
            _copy(db, reader, {name: manifest.tables[name] for name in ours}, progress)
        for (name,) in db.execute(contents.SEQUENCES).fetchall():
            db.execute("SELECT setval(%s, %s, %s)", [name, *manifest.sequences[name]])
        migrate.upgrade(connection, "head", server_password)
        hold(db, manifest.taken_at)
        for name in ours:
            # An empty table is left alone, or the planner would take it to be empty for good.
            if db.execute(
                "SELECT FROM pg_class WHERE oid = to_regclass(%s) AND pg_relation_size(oid) > 80000", [name]
            ).rowcount:
                db.execute(SQL("ANALYZE {}").format(Identifier(name)))
        yield sorted(set(manifest.tables) - set(ours))


def hold(db: psycopg.Connection, as_of: datetime) -> None:
    db.execute("SELECT place_hold('It was restored from a backup.', %s)", [as_of])
    # The backup may be of a system that was held already, with no loss known until now.
    db.execute("UPDATE hold SET may_be_clean = false")


@contextmanager
def _unguarded(db: psycopg.Connection, tables: list[str]) -> Iterator[None]:
    """Triggers would carry each balance a second time. Foreign keys are checked as they are put back."""
    foreign_keys = db.execute(
        """SELECT relname, conname, pg_get_constraintdef(k.oid) FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid
           WHERE contype = 'f' AND connamespace = 'public'::regnamespace"""
    ).fetchall()
    for table, name, _ in foreign_keys:
        db.execute(SQL("ALTER TABLE {} DROP CONSTRAINT {}").format(Identifier(table), Identifier(name)))
    for table in tables:
        # A migration may have put rows in, and the backup has them too.
        db.execute(SQL("ALTER TABLE {0} DISABLE TRIGGER USER; TRUNCATE {0}").format(Identifier(table)))
    yield
    for table in tables:
        db.execute(SQL("ALTER TABLE {} ENABLE TRIGGER USER").format(Identifier(table)))
    for table, name, rule in foreign_keys:
        db.execute(
            SQL("ALTER TABLE {} ADD CONSTRAINT {} {}").format(Identifier(table), Identifier(name), SQL(rule))
        )


def _copy(
    db: psycopg.Connection, reader: Reader, tables: dict[str, list[str]], progress: Callable[[], None]
) -> None:
    with ExitStack() as stack:
        copy = None
        for kind, data in reader.frames():
            if kind == contents.TABLE:
                stack.close()
                name, copy = data.decode(), None
                if name in tables:
                    columns = SQL(", ").join(map(Identifier, tables[name]))
                    statement = SQL("COPY {} ({}) FROM STDIN").format(Identifier(name), columns)
                    cursor = db.cursor()
                    copy = stack.enter_context(cursor.copy(statement, writer=_Flushing(cursor)))
            elif kind == contents.ROWS and copy:
                copy.write(data)
                if len(data) == FRAME_BYTES:
                    progress()


class _Flushing(LibpqWriter):
    """libpq would otherwise keep in memory all that the server is not yet ready for."""

    def write(self, data: Buffer) -> None:
        super().write(data)
        pgconn = self.connection.pgconn
        while pgconn.flush():
            if select.select([pgconn.socket], [pgconn.socket], [])[0]:
                pgconn.consume_input()
