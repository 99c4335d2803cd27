"""The processes under test: one PostgreSQL cluster and three nodes, each with a proxy on either side."""

import asyncio
import os
import re
import signal
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from fairhall._internal.store.cluster import SERVER_ROLE, Cluster
from soak import moments
from soak.proxy import HOST, Proxy

_FAIRHALL = (sys.executable, "-m", "fairhall")
_NODES = 3
_START_SECONDS = 180


def _environment() -> dict[str, str]:
    clean = {name: value for name, value in os.environ.items() if not name.startswith("FAIRHALL_")}
    return clean | {"FAIRHALL_SIMULATED_PLAYERS": "0"}


class Database:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster, self.busy = cluster, asyncio.Lock()
        self.port = urlsplit(self.url()).port

    def url(self, port: int | None = None) -> str:
        url = self.cluster.url(SERVER_ROLE)
        return re.sub(r":\d+/", f":{port}/", url) if port else url

    def kill(self) -> None:
        if postmaster := self.cluster.postmaster():
            self.port = None
            postmaster.suspend()  # Or it could start a child that the list would miss.
            for process in (*postmaster.children(), postmaster):
                with suppress(psutil.NoSuchProcess):
                    process.kill()

    def backends(self) -> list[psutil.Process]:
        """Those that serve a node."""
        postmaster, found = self.cluster.postmaster(), []
        for process in postmaster.children() if postmaster else ():
            with suppress(psutil.Error):
                if SERVER_ROLE in " ".join(process.cmdline()):
                    found.append(process)
        return found

    async def recover(self) -> None:
        await asyncio.to_thread(self.cluster.ensure_running)
        self.port = urlsplit(self.url()).port

    async def command(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        """A `fairhall` command on this database, by a connection that no proxy cuts."""
        return await fairhall(*arguments, "--database-url", self.url(), "--data-dir", self.cluster.folder)


async def fairhall(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command = [*_FAIRHALL, *arguments]
    return await asyncio.to_thread(
        subprocess.run, command, capture_output=True, text=True, env=_environment(), timeout=1800
    )


class Node:
    def __init__(self, name: str, database: Database, plant: str | None) -> None:
        self.name, self.busy = name, asyncio.Lock()
        self.log = database.cluster.folder / f"{name}.log"
        self.front = Proxy(lambda: self._port if self.alive else None, lambda answer: True)
        self.back = Proxy(lambda: database.port, moments.ends_transaction)
        self._database = database
        self._program = (sys.executable, "-m", "soak.plants", plant) if plant else _FAIRHALL
        self._process: subprocess.Popen[bytes] | None = None
        self._port: int | None = None

    @property
    def alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def address(self) -> str:
        return f"{HOST}:{self.front.port}"

    async def start(self) -> None:
        """A node that finds no database exits, and is started again as a service manager would."""
        self.log.touch()
        before = self.log.stat().st_size
        async with asyncio.timeout(_START_SECONDS):
            while not (ready := re.search(rb"ready at http://[\d.]+:(\d+)", self.log.read_bytes()[before:])):
                if not self.alive:
                    self._launch()
                await asyncio.sleep(0.1)
        self._port = int(ready[1])

    def _launch(self) -> None:
        flags = ["--demo", "--port", "0", "--database-url", self._database.url(self.back.port)]
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                [*self._program, "serve", *flags, "--data-dir", self.log.parent],
                stdout=log,
                stderr=log,
                env=_environment(),
                cwd=Path(__file__).parent.parent,
            )

    def kill(self) -> None:
        self._port = None
        if self._process:
            self._process.kill()
            self._process.wait()

    def freeze(self) -> None:
        if self._process:
            self._process.send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        if self._process:
            self._process.send_signal(signal.SIGCONT)


@dataclass(frozen=True)
class Province:
    database: Database
    nodes: list[Node]


@asynccontextmanager
async def running(database: Database, plant: str | None) -> AsyncIterator[Province]:
    nodes = [Node(f"node-{number}", database, plant) for number in range(1, _NODES + 1)]
    proxies = [proxy for node in nodes for proxy in (node.front, node.back)]
    for proxy in proxies:
        await proxy.open()
    try:
        async with asyncio.TaskGroup() as starting:
            for node in nodes:
                starting.create_task(node.start())
        yield Province(database, nodes)
    finally:
        for node in nodes:
            node.kill()
        for proxy in proxies:
            proxy.close()
