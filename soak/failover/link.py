"""A network link that can be cut.

Its relay is a process of its own. In the players' busy event loop it would add their delays to every commit.
"""

import signal
import socket
import subprocess
import sys
from pathlib import Path

from soak.proxy import HOST


class Link:
    def __init__(self, *targets: int) -> None:
        listeners = [socket.create_server((HOST, 0)) for _ in targets]
        self.ports: list[int] = [listener.getsockname()[1] for listener in listeners]
        """Each leads to the target in the same place."""
        descriptors = [listener.fileno() for listener in listeners]
        self._relay = subprocess.Popen(
            [sys.executable, "-m", "soak.failover.relay", *map("{}:{}".format, descriptors, targets)],
            stdin=subprocess.PIPE,
            pass_fds=descriptors,
            cwd=Path(__file__).parents[2],
            start_new_session=True,
        )
        for listener in listeners:
            listener.close()

    def cut(self) -> None:
        """Nothing passes and neither end is told, as when a cable is pulled."""
        self._relay.send_signal(signal.SIGSTOP)

    def mend(self) -> None:
        """What was held up arrives late, as TCP would send it again."""
        self._relay.send_signal(signal.SIGCONT)

    def close(self) -> None:
        self._relay.kill()
        self._relay.communicate()
