"""A server that is forked from a process which has already imported Fairhall. Importing is most of a start's time.

It runs the real command, in a process of its own. Tests of starting and stopping use a plain `Server`.
"""

import multiprocessing
import os
import sys

from fairhall._internal import registry
from fairhall._internal.app.assembly import route_modules
from tests.support.servers.server import FAIRHALL, Server

_ROUTES = [*route_modules(), *(f"{game}.routes" for game in registry.PACKAGES.values())]
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    ["fairhall._internal.cli.main", "fairhall._internal.app.server", *_ROUTES, __name__]
)


def _run(arguments, environment, log):
    written = os.open(log, os.O_WRONLY | os.O_APPEND)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(written, stream.fileno())
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["fairhall", *arguments]
    from fairhall._internal.cli.main import main

    main()


class _Process(_FORKS.Process):
    """With the names that `subprocess.Popen` has."""

    def poll(self):
        return self.exitcode

    def wait(self, seconds=None):
        self.join(seconds)
        assert self.exitcode is not None, "The server has not ended."
        return self.exitcode


class ForkedServer(Server):
    def _launch(self, arguments):
        process = _Process(
            target=_run, args=(arguments[len(FAIRHALL) :], self.launch["env"], self._log), daemon=True
        )
        process.start()
        return process
