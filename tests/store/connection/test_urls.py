"""A database URL that works in `migrate` works in `serve`, and a pooler that cannot work is refused with the reason."""

import shutil
import subprocess
from contextlib import contextmanager

import pytest

from fairhall._internal.refusals import Unavailable
from fairhall._internal.store.connection import urls
from fairhall._internal.store.database import connect
from fairhall._internal.store.install.cluster import OWNER_ROLE, SERVER_ROLE
from tests.support.games import holdem
from tests.support.servers.certificates import certify
from tests.support.servers.postgres import UNPRIVILEGED, hand_over, node, unused_port, url_of
from tests.support.servers.server import refusal_line, run

LIBPQ = (
    "connect_timeout=10&application_name=mine&fallback_application_name=other&client_encoding=utf8"
    "&keepalives=1&keepalives_idle=30&keepalives_interval=10&keepalives_count=3&tcp_user_timeout=9000"
    "&target_session_attrs=read-write&channel_binding=prefer&gssencmode=disable&sslsni=1&sslcompression=0"
    "&options=-c%20work_mem%3D7MB"
)


@pytest.fixture
def with_tls(new_postgres):
    postgres = new_postgres()
    certify(postgres.data)
    (postgres.data / "key.pem").chmod(0o600)
    hand_over(postgres.data)
    return postgres.start(ssl="on", ssl_cert_file="certificate.pem", ssl_key_file="key.pem")


async def test_one_url_with_libpqs_parameters_migrates_and_serves_over_verified_tls(with_tls):
    query = f"?sslmode=verify-full&sslrootcert={with_tls.data}/certificate.pem&{LIBPQ}"
    migrated = run("migrate", "--database-url", url_of(with_tls, role=OWNER_ROLE) + query)
    assert migrated.returncode == 0, migrated.stderr
    async with node(["--database-url", url_of(with_tls) + query, "--key-file", with_tls.key_file]) as world:
        await holdem.voucher(world)
        assert await with_tls.value(
            "SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE usename = $1",
            SERVER_ROLE,
        )
    async with connect(url_of(with_tls) + query, 1) as pool:
        assert await pool.fetchval("SHOW work_mem") == "7MB"


async def test_verify_full_refuses_another_name_and_another_authority(with_tls, tmp_path):
    certify(tmp_path)
    for url in (
        f"{url_of(with_tls)}?sslrootcert={tmp_path}/certificate.pem",
        f"{url_of(with_tls)}?sslrootcert=system",
        f"{url_of(with_tls).replace('127.0.0.1', 'localhost')}?sslrootcert={with_tls.data}/certificate.pem",
    ):
        with pytest.raises(Unavailable, match="certificate verify failed"):
            async with connect(f"{url}&sslmode=verify-full", 1):
                pass


@pytest.mark.parametrize(
    ("url", "hosts"),
    [
        ("postgresql://u:p@a,b:6432,[::1]/d", ["a:5432", "b:6432", "::1:5432"]),
        ("postgres:///d?host=a,b&port=6432", ["a:6432", "b:6432"]),
        ("postgresql://u:what?@a/d?sslmode=disable", ["a:5432"]),
        ("postgresql://a/d?hostaddr=127.0.0.2", ["127.0.0.2:5432"]),
        ("postgresql://%2Frun%2Fpostgresql/d", ["/run/postgresql:5432"]),
    ],
)
def test_hosts_are_read_as_libpq_reads_them(url, hosts):
    assert [host.name for host in urls.parse(url).hosts] == hosts


def test_a_check_that_the_driver_cannot_make_is_named_and_still_gets_encryption():
    target = urls.parse("postgresql://a/d?channel_binding=require")
    assert target.unchecked == ["channel_binding"] and "sslmode=require" in target.hosts[0].url


@contextmanager
def pgbouncer(postgres, mode):
    port, folder = unused_port(), postgres.data
    (folder / "users.txt").write_text(f'"{SERVER_ROLE}" ""\n')
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\npostgres = host=127.0.0.1 port={postgres.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = trust\nauth_file = {folder}/users.txt\npool_mode = {mode}\ndefault_pool_size = 50\n"
    )
    program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
    with subprocess.Popen(
        [program, folder / "pgbouncer.ini"], stderr=subprocess.PIPE, text=True, **UNPRIVILEGED
    ) as process:
        try:
            assert any("process up" in line for line in process.stderr)
            url = f"postgresql://{SERVER_ROLE}@127.0.0.1:{port}/postgres"
            yield ["--database-url", url, "--key-file", postgres.key_file]
        finally:
            process.kill()


async def test_pgbouncer_is_refused_in_transaction_mode_and_serves_in_session_mode(new_postgres):
    postgres = new_postgres().start()
    with pgbouncer(postgres, "transaction") as flags:
        line = refusal_line(run("serve", "--demo", "--port", 0, *flags))
        assert "pool_mode = session" in line and line.endswith("[transaction-pooling]")
    with pgbouncer(postgres, "session") as flags:
        async with node(flags) as world:
            await holdem.voucher(world)
            await postgres.until("SELECT NOT EXISTS (SELECT FROM chain_outbox)")
