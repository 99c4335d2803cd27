"""The shipped nginx.conf, with nothing changed but its paths and ports."""

import os
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.files import ROOT
from tests.support.servers.certificates import certify

DEPLOY = ROOT / "deploy"


@dataclass(frozen=True)
class Nginx:
    url: str
    plain_url: str
    trust: ssl.SSLContext
    log: list
    errors: list


@contextmanager
def nginx(first_port, second_port):
    """The logs are filled when it has stopped."""
    with tempfile.TemporaryDirectory() as name:
        folder, secure, plain = Path(name), _free_port(), _free_port()
        folder.chmod(0o755)  # Under root, the workers are another user.
        certify(folder)
        text = (DEPLOY / "nginx.conf").read_text()
        for shipped, ours in {
            **dict.fromkeys(
                ("/run/", "/var/log/nginx/", "/var/lib/nginx/", "/etc/fairhall/tls/"), f"{name}/"
            ),
            "127.0.0.1:8001 ": f"127.0.0.1:{first_port} ",
            "127.0.0.1:8002 ": f"127.0.0.1:{second_port} ",
            "listen 80;": f"listen 127.0.0.1:{plain};",
            "listen 443 ": f"listen 127.0.0.1:{secure} ",
        }.items():
            assert shipped in text
            text = text.replace(shipped, ours)
        (folder / "nginx.conf").write_text(text)
        program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
        process = subprocess.Popen(
            [program, "-e", "stderr", "-c", folder / "nginx.conf", "-g", "daemon off;"]
        )
        trust = ssl.create_default_context(cafile=folder / "certificate.pem")
        running = Nginx(f"https://127.0.0.1:{secure}", f"http://127.0.0.1:{plain}", trust, [], [])
        try:
            while not (folder / "nginx.pid").exists():
                assert process.poll() is None
                time.sleep(0.02)
            yield running
        finally:
            process.terminate()
            process.wait()
        running.log.extend((folder / "access.log").read_text().splitlines())
        running.errors.append((folder / "error.log").read_text())


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
