"""PostgreSQL servers that a test may crash, promote and recover. Each starts as a copy of one stopped demo."""

import asyncio
import os
import random
import shutil
import socket
import subprocess
from contextlib import ExitStack, asynccontextmanager, suppress

import asyncpg
import httpx

from fairhall._internal.office.audit.audit import audit
from fairhall._internal.office.setup import setup
from fairhall._internal.settings import Settings
from fairhall._internal.store.install import opening, programs
from fairhall._internal.store.install.cluster import OWNER_ROLE, SERVER_ROLE
from fairhall._internal.store.install.migrate import migrate
from tests.support.servers.forked import ForkedServer
from tests.support.world import World

UNPRIVILEGED = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}
"""Neither PostgreSQL nor PgBouncer runs as root."""


def hand_over(folder):
    if UNPRIVILEGED:
        subprocess.run(["chown", "-R", UNPRIVILEGED["user"], folder], check=True)
    return folder


def unused_port():
    """From below the ports of outgoing connections, which could take it while its server is stopped."""
    while True:
        with (
            suppress(OSError),
            socket.create_server(("127.0.0.1", random.randrange(12_000, 20_000))) as probe,
        ):
            return probe.getsockname()[1]


def url_of(*servers, role=SERVER_ROLE):
    hosts = ",".join(f"127.0.0.1:{server.port}" for server in servers)
    return f"postgresql://{role}@{hosts}/postgres"


class Postgres:
    def __init__(self, data, key_file):
        self.data, self.key_file, self.port = data, key_file, unused_port()

    @classmethod
    def stopped_demo(cls, folder):
        server = cls(hand_over(folder) / "data", folder / "keys.json")
        server._run("initdb", "-U", OWNER_ROLE, "-E", "UTF8", "--locale=C", "--wal-segsize=1", "--no-sync")
        server.start(listen_addresses="127.0.0.1", unix_socket_directories="", wal_keep_size="64MB")
        try:
            migrate(url_of(server, role=OWNER_ROLE), "unused")
            asyncio.run(server._furnish())
        finally:
            server.stop()
        return server

    def copy(self, data):
        return Postgres(hand_over(shutil.copytree(self.data, data)), self.key_file)

    def configure(self, **settings):
        with (self.data / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in settings.items())

    def start(self, **settings):
        self.configure(port=self.port, **settings)
        self._run("pg_ctl", "start", "-l", self.data / "server.log")
        return self

    def follow(self, primary, name="standby", **settings):
        (self.data / "standby.signal").touch()
        link = f"host=127.0.0.1 port={primary.port} user={OWNER_ROLE} application_name={name}"
        return self.start(primary_conninfo=link, wal_retrieve_retry_interval="100ms", **settings)

    def reload(self, **settings):
        self.configure(**settings)
        self._run("pg_ctl", "reload")

    def promote(self):
        self._run("pg_ctl", "promote")

    def stop(self):
        self._run("pg_ctl", "stop")

    def crash(self):
        if (self.data / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-m", "immediate")

    async def value(self, query, *arguments):
        connection = await asyncpg.connect(url_of(self, role=OWNER_ROLE))
        try:
            return await connection.fetchval(query, *arguments)
        finally:
            connection.terminate()

    async def until(self, condition, *arguments):
        await eventually(lambda: self.value(condition, *arguments))

    async def catch_up_with(self, primary):
        written = await primary.value("SELECT pg_current_wal_flush_lsn()")
        await self.until("SELECT pg_last_wal_replay_lsn() >= $1", written)

    async def findings(self):
        async with opening.open_store(self.settings(), None, serving=False) as store:
            return (await audit(store)).findings

    def flags(self, *others):
        return ["--database-url", url_of(self, *others), "--key-file", self.key_file]

    def settings(self):
        return Settings(database_url=url_of(self), key_file=self.key_file, demo=True)

    async def _furnish(self):
        async with opening.open_store(self.settings(), None, serving=True) as store:
            await setup.prepare(store)

    def _run(self, program, *options):
        command = [programs.find(None) / program, "-D", self.data, *options]
        ended = subprocess.run(command, cwd="/", capture_output=True, text=True, **UNPRIVILEGED)
        assert ended.returncode == 0, ended.stdout + ended.stderr


async def make_synchronous(primary):
    primary.reload(synchronous_standby_names="standby")
    await primary.until("SELECT count(*) FROM pg_stat_replication WHERE sync_state = 'sync'")


async def eventually(ask):
    """The first answer that is true."""
    async with asyncio.timeout(60):
        while not (answer := await ask()):
            await asyncio.sleep(0.05)
    return answer


@asynccontextmanager
async def node(flags, **settings):
    """A server's process, as a world that is reached only by HTTP."""
    with ExitStack() as stack:
        server = ForkedServer("--demo", *flags, **{"requests_per_second": 10**6} | settings)
        await asyncio.to_thread(stack.enter_context, server)
        async with httpx.AsyncClient(base_url=server.url, trust_env=False, timeout=30) as http:
            yield World(None, None, http, None, server)


async def until_health(world, wanted):
    """`wanted` is "ok", or a refusal's code."""

    async def matches():
        answer = await world.http.get("/healthz")
        return ("ok" if answer.is_success else answer.json()["code"]) == wanted

    await eventually(matches)


async def until_alert(world, kind):
    async def found():
        alerts = await (await world.staff("admin")).items("/alerts")
        return [alert["sentence"] for alert in alerts if alert["kind"] == kind]

    return " ".join(await eventually(found))
