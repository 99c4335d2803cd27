"""Three data nodes on loopback, set up as docs/operating/failover.md says, and what their Patronis say of them."""

import asyncio
import secrets
import socket
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from random import SystemRandom
from typing import Any, TypeVar
from urllib.parse import quote

import asyncpg
import httpx

from fairhall._internal.store.install import programs
from fairhall._internal.store.install.cluster import DATABASE, OWNER_ROLE, SERVER_ROLE
from fairhall._internal.store.install.migrate import migrate
from soak.failover import account, shipped
from soak.failover.machine import Machine
from soak.failover.shipped import Ports
from soak.installation import Installation
from soak.proxy import HOST

T = TypeVar("T")

_NAMES = ("db1", "db2", "db3")
_BLANKS = ("SUPERUSER_PASSWORD", "REPLICATION_PASSWORD", "REWIND_PASSWORD")
_PATIENCE_SECONDS = 120
# Below the ports that the system hands out, so that nothing else is given one while its server is down.
_PORTS = range(20_000, 32_000)


class Stuck(Exception):
    """The data nodes did not do what the run was waiting for."""


@dataclass(frozen=True)
class Roles:
    primary: Machine
    timeline: int
    synchronous_standby: Machine | None


class Cluster(Installation):
    def __init__(self, folder: Path, machines: list[Machine], synchronous: bool, http: httpx.Client) -> None:
        super().__init__(folder)
        self.machines, self.synchronous, self._http = machines, synchronous, http
        self.passwords = {name: secrets.token_hex(16) for name in (*_BLANKS, OWNER_ROLE, SERVER_ROLE)}

    def url(self) -> str:
        return self._url(SERVER_ROLE, self.machines)

    def url_of(self, machine: Machine) -> str:
        return self._url(SERVER_ROLE, [machine])

    def _url(self, role: str, machines: list[Machine]) -> str:
        hosts = ",".join(f"{HOST}:{machine.to_fairhall.ports[0]}" for machine in machines)
        options = f"sslmode=verify-full&sslrootcert={quote(str(self.folder / 'ca.crt'))}"
        return f"postgresql://{role}:{self.passwords[role]}@{hosts}/{DATABASE}?{options}&target_session_attrs=read-write"

    async def migrate(self) -> None:
        primary = (await self.whole()).primary
        superuser = await asyncpg.connect(
            host=str(primary.folder),
            port=primary.ports.postgresql,
            user="postgres",
            password=self.passwords["SUPERUSER_PASSWORD"],
        )
        try:
            for role in (OWNER_ROLE, SERVER_ROLE):
                await superuser.execute(f"CREATE ROLE {role} LOGIN PASSWORD '{self.passwords[role]}'")
            await superuser.execute(f"CREATE DATABASE {DATABASE} OWNER {OWNER_ROLE}")
        finally:
            await superuser.close()
        await asyncio.to_thread(migrate, self._url(OWNER_ROLE, self.machines))

    async def whole(self) -> Roles:
        """Once both standbys follow the primary, and one of them may take its place."""

        async def find() -> Roles | None:
            roles = await self._find_roles(standbys=len(_NAMES) - 1)
            return roles if roles and (roles.synchronous_standby or not self.synchronous) else None

        return await self._until("The cluster did not have a primary and two standbys", find)

    async def next_synchronous_standby(self, old: Machine) -> Machine:
        async def find() -> Machine | None:
            roles = await self._find_roles(standbys=1, passing_over=old)
            return roles.synchronous_standby if roles else None

        return await self._until(f"No standby took the place of {old.name}", find)

    async def _find_roles(self, standbys: int, passing_over: Machine | None = None) -> Roles | None:
        """None unless there is a primary that so many standbys follow."""
        machines = {machine.name: machine for machine in self.machines if machine is not passing_over}
        for machine in machines.values():
            if (status := await self._ask(machine, "/primary")) and (
                cluster := await self._ask(machine, "/cluster")
            ):
                # The primary's own list is up to date, whereas a dead member's entry lasts until its lease ends.
                links = status.get("replication", ())
                streaming = {link["application_name"] for link in links if link["state"] == "streaming"}
                following = [
                    member
                    for member in cluster["members"]
                    if member["name"] in streaming & machines.keys()
                    and member.get("timeline") == status["timeline"]
                ]
                if len(following) >= standbys:
                    chosen = (machines[m["name"]] for m in following if m["role"] == "sync_standby")
                    return Roles(machine, status["timeline"], next(chosen, None))
        return None

    async def successor(self, old: Machine, timeline: int) -> Machine:
        """Another machine, once it holds the lease and has been promoted onto a later timeline."""

        async def find() -> Machine | None:
            for machine in self.machines:
                status = machine is not old and await self._ask(machine, "/primary")
                if status and status["role"] == "primary" and status.get("timeline", 0) > timeline:
                    return machine
            return None

        return await self._until(f"No standby took the place of {old.name}", find)

    async def etcd_ready(self) -> None:
        async def healthy() -> bool:
            return all([await self._get(machine.ports.etcd, "/health") for machine in self.machines])

        await self._until("etcd did not elect a leader", healthy)

    async def _ask(self, machine: Machine, path: str) -> Any:
        return await self._get(machine.ports.patroni, path)

    async def _get(self, port: int, path: str) -> Any:
        """In a thread, because a handshake takes so many turns of the players' busy loop that it would time out."""
        with suppress(httpx.TransportError):
            answer = await asyncio.to_thread(self._http.get, f"https://{HOST}:{port}{path}")
            if answer.is_success:
                return answer.json()
        return None

    async def _until(self, failure: str, look: Callable[[], Awaitable[T | None]]) -> T:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (found := await look()):
            for machine in self.machines:
                if ended := machine.ended_by_itself():
                    raise Stuck(f"The {ended[0]} of {machine.name} ended by itself.")
            if time.monotonic() > deadline:
                raise Stuck(f"{failure} within {_PATIENCE_SECONDS} seconds.")
            await asyncio.sleep(0.5)
        return found


@asynccontextmanager
async def running(folder: Path, *, synchronous: bool) -> AsyncIterator[Cluster]:
    user, postgresql, members = account.prepare(folder), programs.find(None), _free_ports()
    for name in _NAMES:
        shipped.certify(folder, name)
    trust = ssl.create_default_context(cafile=folder / "ca.crt")
    trust.load_cert_chain(folder / _NAMES[0] / "node.crt", folder / _NAMES[0] / "node.key")
    with ExitStack() as stack:
        http = stack.enter_context(httpx.Client(verify=trust, trust_env=False, timeout=2))
        machines = [
            Machine(folder / name, ports, members, user) for name, ports in zip(_NAMES, members, strict=True)
        ]
        cluster = Cluster(folder, machines, synchronous, http)
        blanks = {blank: cluster.passwords[blank] for blank in _BLANKS}
        for machine in machines:
            stack.callback(machine.stop)
            config = shipped.patroni(machine.folder, machine.ports, machine.routes, postgresql, blanks)
            machine.config.write_text(
                config if synchronous else shipped.without_synchronous_replication(config)
            )
            user.give(machine.folder)
            machine.start_etcd()
        await cluster.etcd_ready()
        for machine in machines:
            machine.start_patroni()
        yield cluster


def _free_ports() -> list[Ports]:
    free = filter(_is_free, SystemRandom().sample(_PORTS, len(_PORTS)))
    return [Ports(next(free), next(free), next(free), next(free)) for _ in _NAMES]


def _is_free(port: int) -> bool:
    with suppress(OSError), socket.create_server((HOST, port)):
        return True
    return False
