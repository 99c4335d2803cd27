"""The processes under test: one PostgreSQL cluster, three nodes with a proxy on either side, a witness and a relay."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

import psutil

from fairhall._internal.proof import encoding
from fairhall._internal.store.install.cluster import SERVER_ROLE, Cluster
from fairhall._internal.store.install.migrate import migrate_private
from fairhall._internal.store.secrets import keys
from soak import moments
from soak.installation import Installation
from soak.outsiders import Outsiders
from soak.proxy import HOST, Proxy
from soak.server import NAMES, Server


class Database(Installation):
    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster.folder)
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

    async def migrate(self) -> None:
        await asyncio.to_thread(migrate_private, self.cluster)


class Node(Server):
    def __init__(self, name: str, database: Database, plant: str | None) -> None:
        super().__init__(name, database.folder, plant)
        self.busy = asyncio.Lock()
        self.front = Proxy(lambda: self._port if self.alive else None, lambda answer: True)
        self.back = Proxy(lambda: database.port, moments.ends_transaction)
        self._database = database
        self.variables: dict[str, str] = {}

    @property
    def address(self) -> str:
        return f"{HOST}:{self.front.port}"

    async def start(self) -> None:
        await self.serve(self._database.url(self.back.port), **self.variables)


@dataclass(frozen=True)
class Province:
    database: Database
    nodes: list[Node]
    outsiders: Outsiders


@asynccontextmanager
async def running(database: Database, plant: str | None) -> AsyncIterator[Province]:
    nodes = [Node(name, database, plant) for name in NAMES]
    proxies = [proxy for node in nodes for proxy in (node.front, node.back)]
    for proxy in proxies:
        await proxy.open()
    pem = encoding.write_key(keys.load(database.folder / "keys.json").ring)
    outsiders = Outsiders(database.folder, f"http://{nodes[0].address}", pem)
    try:
        await asyncio.gather(outsiders.witness.start(), outsiders.relay.start())
        async with asyncio.TaskGroup() as starting:
            for node in nodes:
                node.variables = outsiders.variables
                starting.create_task(node.start())
        yield Province(database, nodes, outsiders)
    finally:
        for kill in (outsiders.witness.kill, outsiders.relay.kill, *(node.kill for node in nodes)):
            kill()
        for proxy in proxies:
            proxy.close()
