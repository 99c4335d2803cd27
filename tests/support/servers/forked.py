"""A server that starts quickly. Tests of starting and stopping use a plain `Server`."""

from tests.support.servers.forking import fork
from tests.support.servers.server import FAIRHALL, Server


class ForkedServer(Server):
    def _launch(self, arguments):
        return fork(arguments[len(FAIRHALL) :], self.launch["env"], stdout=self._log, stderr=self._log)
