"""One data node: its etcd member, its Patroni and PostgreSQL, and its links to everything else."""

import asyncio
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

from soak.failover import shipped
from soak.failover.account import Account
from soak.failover.link import Link
from soak.failover.shipped import Ports, Routes

_STOP_SECONDS = 10


class Machine:
    def __init__(self, folder: Path, ports: Ports, members: list[Ports], account: Account) -> None:
        self.name, self.folder, self.ports = folder.name, folder, ports
        self.config = folder / "patroni.yml"
        self.to_fairhall = Link(ports.postgresql)
        self._to_peers = Link(ports.postgresql, ports.patroni, *(member.etcd for member in members))
        postgresql, patroni, *etcd = self._to_peers.ports
        self.routes = Routes(postgresql, patroni, etcd)
        self._etcd_settings = shipped.etcd(folder, ports, members)
        self._account = account
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        self._frozen: list[psutil.Process] = []

    def start_etcd(self) -> None:
        self._start("etcd", ["etcd"], self._etcd_settings)

    def start_patroni(self) -> None:
        self._start("patroni", [self._account.python, "-m", "patroni", self.config], {})

    def _start(self, name: str, command: list[str | Path], variables: dict[str, str]) -> None:
        with (self.folder.parent / f"{self.name}-{name}.log").open("ab") as log:
            self._running[name] = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self._account.launch(**variables)
            )

    def ended_by_itself(self) -> list[str]:
        return [name for name, process in self._running.items() if process.poll() is not None]

    async def patronictl(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        program = [str(self._account.python), "-c", "from patroni.ctl import ctl; ctl()"]
        return await asyncio.to_thread(
            subprocess.run,
            [*program, "-c", str(self.config), *arguments],
            capture_output=True,
            text=True,
            timeout=120,
            **self._account.launch(),
        )

    def freeze(self) -> None:
        """Patroni and all of PostgreSQL. A parent is stopped first, or it could start a child that is missed."""
        patroni = self._running.get("patroni")
        waiting = self._postmasters()
        if patroni and patroni.poll() is None:
            waiting.append(psutil.Process(patroni.pid))
        while waiting:
            with suppress(psutil.NoSuchProcess):
                (process := waiting.pop()).suspend()
                self._frozen.append(process)
                waiting += process.children()

    def thaw(self) -> None:
        self._signal_frozen(signal.SIGCONT)

    def kill(self) -> None:
        """Everything on the machine dies at once."""
        self.freeze()
        self._signal_frozen(signal.SIGKILL)
        for name in list(self._running):
            self._kill(name)

    def boot(self) -> None:
        # No process outlives a real reboot. Here the dead postmaster may linger as a zombie that its lock files name.
        for lock in (self.folder / "data/postmaster.pid", *self.folder.glob(".s.PGSQL.*.lock")):
            lock.unlink(missing_ok=True)
        self.start_etcd()
        self.start_patroni()

    def leave_peers(self) -> None:
        """Its etcd member is stopped, which the other members cannot tell from a cut."""
        self._to_peers.cut()
        self._running["etcd"].send_signal(signal.SIGSTOP)

    def rejoin_peers(self) -> None:
        self._running["etcd"].send_signal(signal.SIGCONT)
        self._to_peers.mend()

    def stop(self) -> None:
        """PostgreSQL is asked first, since a killed one would leave its shared memory behind."""
        self.freeze()
        postmasters = self._postmasters()
        self._kill("patroni")
        family = list(self._frozen)
        self.thaw()
        for postmaster in postmasters:
            with suppress(psutil.NoSuchProcess):
                postmaster.send_signal(signal.SIGQUIT)
        deadline = time.monotonic() + _STOP_SECONDS
        while self._postmasters() and time.monotonic() < deadline:
            time.sleep(0.05)
        self._frozen = family
        self.kill()
        self._to_peers.close()
        self.to_fairhall.close()

    def _kill(self, name: str) -> None:
        if process := self._running.pop(name, None):
            process.kill()
            process.wait()

    def _signal_frozen(self, number: signal.Signals) -> None:
        while self._frozen:
            with suppress(psutil.NoSuchProcess):
                self._frozen.pop().send_signal(number)

    def _postmasters(self) -> list[psutil.Process]:
        """Patroni disowns PostgreSQL, which has no pid file at first, so it is known by this run's data folder."""
        ours = ["-D", str(self.folder / "data")]
        return [p for p in psutil.process_iter(["cmdline"]) if (p.info["cmdline"] or [])[1:3] == ours]
