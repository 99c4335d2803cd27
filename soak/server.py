"""One `fairhall serve` process."""

import asyncio
import re
import signal
import subprocess
import sys
from pathlib import Path

from soak.installation import FAIRHALL, environment
from soak.proxy import HOST

NAMES = ("node-1", "node-2", "node-3")

_START_SECONDS = 180


class Server:
    def __init__(self, name: str, folder: Path, plant: str | None) -> None:
        self.name = name
        self.log = folder / f"{name}.log"
        self._program = (sys.executable, "-m", "soak.plants", plant) if plant else FAIRHALL
        self._process: subprocess.Popen[bytes] | None = None
        self._port: int | None = None

    @property
    def alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def address(self) -> str:
        """Where clients reach it."""
        return f"{HOST}:{self._port}"

    async def serve(self, url: str, **variables: str) -> None:
        """A node that finds no database exits, and is started again as a service manager would."""
        self.log.touch()
        before = self.log.stat().st_size
        async with asyncio.timeout(_START_SECONDS):
            while not (ready := re.search(rb"ready at http://[\d.]+:(\d+)", self.log.read_bytes()[before:])):
                if not self.alive:
                    self._launch(url, variables)
                await asyncio.sleep(0.1)
        self._port = int(ready[1])

    def _launch(self, url: str, variables: dict[str, str]) -> None:
        flags = ["--demo", "--port", "0", "--database-url", url]
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                [*self._program, "serve", *flags, "--data-dir", self.log.parent],
                stdout=log,
                stderr=log,
                env=environment() | variables,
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
