"""The `fairhall` command, as a process of its own."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import pytest

from tests.support.servers.forking import fork

FAIRHALL = (sys.executable, "-m", "fairhall")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux says when unread data came.")


def _environment(settings, command=FAIRHALL):
    """Another command may be an earlier release, which would warn of a setting that it does not know."""
    clean = {name: value for name, value in os.environ.items() if not name.startswith("FAIRHALL_")}
    settings = {"simulated_players": 0} | ({"workers": 1} if command is FAIRHALL else {}) | settings
    return clean | {f"FAIRHALL_{name.upper()}": str(value) for name, value in settings.items()}


def run(*arguments, stdin=None, command=FAIRHALL, launch=None, **settings):
    """With a `command` or a `launch` of its own, it starts a new interpreter. Otherwise it is forked."""
    if command is FAIRHALL and launch is None:
        return _run_forked([*map(str, arguments)], stdin, _environment(settings))
    return subprocess.run(
        [*command, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        timeout=120,
        **{"env": _environment(settings, command)} | (launch or {}),
    )


def _run_forked(arguments, stdin, environment):
    with tempfile.TemporaryDirectory() as folder:
        streams = {name: Path(folder) / name for name in ("stdin", "stdout", "stderr")}
        streams["stdin"].write_text(stdin or "")
        process = fork(arguments, environment, **streams)
        try:
            status = process.wait(120)
        finally:
            process.kill()
        return subprocess.CompletedProcess(
            arguments, status, streams["stdout"].read_text(), streams["stderr"].read_text()
        )


def simulate(server, players, *flags, **how):
    """The shortest run, in which each player plays one round."""
    ended = run(
        "simulate", "--url", server.url, "--seconds", 0, "--players", players, "--json", *flags, **how
    )
    assert ended.returncode == 0 and "Playing." in ended.stderr, ended.stderr
    return json.loads(ended.stdout)


def refusal_line(ended):
    """A refusal is one line on standard error, and exit status 2."""
    assert ended.returncode == 2, ended.stderr
    [line] = ended.stderr.splitlines()
    return line


class Server:
    def __init__(self, *flags, command=FAIRHALL, launch=None, **settings):
        self.arguments = [*command, "serve", *map(str, flags)]
        self.launch = {"env": _environment(settings)} | (launch or {})
        self.port = 0
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name) / "log"

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        return self._log.read_text()

    def start(self):
        """A restart takes the same port again."""
        self._log.write_text("")
        self.process = self.spawn(self.port)
        while not (ready := re.search(r"ready at https?://\S+?:(\d+)/", self.log)):
            assert self.process.poll() is None, self.log
            time.sleep(0.05)
        self.port = int(ready[1])
        assert self._health().status_code == 200

    def spawn(self, port):
        """A process with this server's arguments, which nothing waits for."""
        return self._launch([*self.arguments, "--port", str(port)])

    def _health(self):
        return httpx.get(f"{self.url}/healthz", trust_env=False, timeout=30)

    def _launch(self, arguments):
        with self._log.open("a") as log:
            return subprocess.Popen(arguments, stdout=log, stderr=log, **self.launch)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, failure, *_):
        self.stop()
        with self._folder:
            assert failure or "Traceback" not in self.log, self.log
