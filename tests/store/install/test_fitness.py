"""A real installation does not start on a database, as a user or with a URL that is known to be unsafe."""

import secrets
from contextlib import asynccontextmanager

import pytest

from fairhall._internal.refusals import Refusal
from fairhall._internal.settings import Settings
from fairhall._internal.store.install import opening
from fairhall._internal.store.install.cluster import OWNER_ROLE, SERVER_ROLE
from fairhall._internal.store.install.migrate import migrate
from tests.support.servers.postgres import unused_port, url_of
from tests.support.servers.server import refusal_line, run


async def refusal_of(url, key_file, **settings):
    """The code and the sentence, or None if it opens."""
    try:
        async with opening.open_store(
            Settings(database_url=url, key_file=key_file, **settings), None, serving=True
        ):
            return None
    except Refusal as refusal:
        return refusal.code, refusal.sentence


def refusal_of_a_waiting_node(url, key_file, *flags):
    """It would never end if the refusal were taken for a database that is away."""
    ended = run(
        "serve", "--wait-for-database", "--port", 0, "--database-url", url, "--key-file", key_file, *flags
    )
    return refusal_line(ended)


async def empty_database(postgres, role):
    await postgres.value("CREATE DATABASE empty")
    return url_of(postgres, role=role).removesuffix("postgres") + "empty"


async def test_it_does_not_start_with_fsync_or_full_page_writes_off(new_postgres, tmp_path):
    postgres, key_file = new_postgres().start(fsync="off"), tmp_path / "keys.json"
    migrate(owner_url := await empty_database(postgres, OWNER_ROLE))
    url = owner_url.replace(OWNER_ROLE, SERVER_ROLE)
    assert refusal_of_a_waiting_node(url, key_file).endswith(
        "Set fsync to on, and reload it. [unsafe-database]"
    )

    postgres.reload(fsync="on", full_page_writes="off")
    await postgres.until("SELECT current_setting('fsync')::boolean")
    assert "Set full_page_writes to on" in (await refusal_of(url, key_file))[1]
    assert not key_file.exists()

    postgres.reload(full_page_writes="on")
    await postgres.until("SELECT current_setting('full_page_writes')::boolean")
    assert await refusal_of(url, key_file) is None


@asynccontextmanager
async def login(world):
    """A user that has the server's rights, and a role that it can become but inherits nothing from."""
    name = f"user_{secrets.token_hex(4)}"
    await world.owner.execute(
        f"""CREATE ROLE {name}_other; CREATE ROLE {name}_between NOINHERIT IN ROLE {name}_other;
            CREATE ROLE {name} LOGIN PASSWORD 'secret' IN ROLE {SERVER_ROLE}, {name}_between"""
    )
    yield name, f"postgresql://{name}:secret@{world.database.url.partition('@')[2]}"
    roles = f"{name}, {name}_between, {name}_other"
    await world.owner.execute(
        f"REASSIGN OWNED BY {roles} TO {OWNER_ROLE}; DROP OWNED BY {roles}; DROP ROLE {roles}"
    )


async def test_it_does_not_start_as_a_user_who_could_alter_the_ledger(new_world):
    world = await new_world(demo=False)
    key_file, database = world.database.key_file, await world.owner.fetchval("SELECT current_catalog")
    disguised = f"{world.database.owner_url}&options=-c%20role%3D{SERVER_ROLE}"
    for url in (world.database.owner_url, disguised):
        code, sentence = await refusal_of(url, key_file)
        assert code == "unsafe-role" and f"{OWNER_ROLE} is a superuser" in sentence

    powers = {
        "GRANT UPDATE (amount_cents) ON ledger_entries TO {}": "may write to ledger_entries",
        "GRANT INSERT ON ledger_transactions TO {}": "may write to ledger_transactions",
        "GRANT DELETE ON ledger_balances TO {}": "may write to ledger_balances",
        "GRANT TRIGGER ON ledger_entries TO {}_other": "_other may write to ledger_entries",
        "GRANT pg_write_all_data TO {}": "may write to",
        "GRANT pg_execute_server_program TO {}": "may write the server's files",
        "GRANT CREATE ON SCHEMA public TO {}": "has CREATE on the schema public",
        "ALTER TABLE ledger_balances OWNER TO {}_other": "owns its tables",
        f"ALTER DATABASE {database} OWNER TO {{}}": "owns the database",
    }
    if world.owner.get_server_version().major < 16:
        powers["ALTER ROLE {} CREATEROLE"] = "has CREATEROLE"
    async with login(world) as (_, url):
        assert await refusal_of(url, key_file) is None
    for statement, power in powers.items():
        async with login(world) as (name, url):
            await world.owner.execute(statement.format(name))
            assert power in (await refusal_of(url, key_file))[1], statement


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("channel_binding=require", "channel_binding"),
        ("gssencmode=require", "gssencmode"),
        ("require_auth=scram-sha-256", "require_auth"),
        ("requirepeer=postgres", "requirepeer"),
        ("sslcertmode=require", "sslcertmode"),
        ("sslcrldir=/revoked", "sslcrldir"),
        ("sslrootcert=system&sslcrl=/revoked.pem", "sslcrl with sslrootcert=system"),
    ],
)
async def test_a_protection_that_cannot_be_enforced_is_refused_before_the_password_is_sent(
    query, named, tmp_path
):
    code, sentence = await refusal_of(
        f"postgresql://u:p@127.0.0.1:{unused_port()}/d?{query}", tmp_path / "keys"
    )
    assert code == "unenforced-url" and f"asks for {named}," in sentence


async def test_so_is_one_that_libpqs_variables_ask_for(monkeypatch, tmp_path):
    monkeypatch.setenv("PGCHANNELBINDING", "require")
    assert (await refusal_of(f"postgresql://127.0.0.1:{unused_port()}/d", tmp_path / "keys"))[
        0
    ] == "unenforced-url"


async def test_a_file_that_cannot_be_read_is_named_and_not_waited_for(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    url, key_file = (
        f"postgresql://u@127.0.0.1:{unused_port()},127.0.0.1:{unused_port()}/d?sslmode=",
        tmp_path / "keys",
    )
    line = refusal_of_a_waiting_node(f"{url}verify-full&sslrootcert={tmp_path}/ca.crt", key_file)
    assert f"sslrootcert, {tmp_path}/ca.crt: No such file" in line

    (tmp_path / "notes").write_text("Not a certificate")
    for query, cause in (
        (f"verify-full&sslrootcert={tmp_path}/notes", "notes, holds no certificate"),
        ("verify-full", f"{tmp_path}/.postgresql/root.crt"),
        (f"require&sslkey={tmp_path}", f"sslkey, {tmp_path}: Is a directory"),
        (f"disable&passfile={tmp_path}/passwords", f"passfile, {tmp_path}/passwords"),
    ):
        code, sentence = await refusal_of(url + query, key_file)
        assert code == "unreadable" and cause in sentence
    assert (await refusal_of(f"{url}%zz", key_file))[0] == "bad-database-url"


async def test_where_the_logs_position_is_hidden_migrate_and_serve_name_what_is_needed(new_postgres):
    postgres = new_postgres().start()
    await postgres.value("CREATE ROLE tenant LOGIN")
    await postgres.value("REVOKE EXECUTE ON FUNCTION pg_current_wal_lsn() FROM PUBLIC")
    two_hosts = f"postgresql://{SERVER_ROLE}@127.0.0.1:{unused_port()},127.0.0.1:{postgres.port}/postgres"
    for line in (
        refusal_line(run("migrate", "--database-url", url_of(postgres, role="tenant"))),
        refusal_of_a_waiting_node(two_hosts, postgres.key_file, "--demo"),
    ):
        assert "grant EXECUTE on pg_current_wal_lsn()" in line and "Connect as" not in line
        assert line.endswith("[no-log-position]")

    await postgres.value(f"GRANT EXECUTE ON FUNCTION pg_current_wal_lsn() TO {SERVER_ROLE}")
    assert await refusal_of(url_of(postgres), postgres.key_file, demo=True) is None

    # As Aurora answers, whoever asks.
    await postgres.value("ALTER FUNCTION pg_current_wal_lsn() RENAME TO hidden")
    await postgres.value(
        """CREATE FUNCTION pg_current_wal_lsn() RETURNS pg_lsn LANGUAGE plpgsql AS $$ BEGIN
               RAISE object_not_in_prerequisite_state USING MESSAGE = 'wal_level must be set to ''logical''';
           END $$"""
    )
    with pytest.raises(Refusal, match=r"must be set to 'logical'.*rds\.logical_replication"):
        migrate(url_of(postgres, role=OWNER_ROLE))
    assert (await refusal_of(url_of(postgres), postgres.key_file, demo=True))[0] == "no-log-position"
