"""A server that listens on every address, as a hall's does. Tests reach it over loopback alone."""

import re
import ssl
import subprocess

import httpx

from tests.support.files import ROOT
from tests.support.servers.forked import ForkedServer


class HttpsServer(ForkedServer):
    def __init__(self, *flags, **settings):
        super().__init__("--host", "0.0.0.0", *flags, **settings)

    @property
    def url(self):
        return f"https://127.0.0.1:{self.port}"

    @property
    def plain_url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def printed_url(self):
        return re.search(r"ready at (https://\S+?:\d+)/", self.log)[1]

    @property
    def fingerprint(self):
        return re.search(r"fingerprint is ((?:[0-9a-f]{8} ?){8})", self.log)[1]

    def authority(self):
        return self.unverified("/authority.crt").text

    def unverified(self, path):
        return httpx.get(self.url + path, verify=False, trust_env=False, timeout=30)

    def _health(self):
        return self.unverified("/healthz")


def trusting(pem):
    context = ssl.create_default_context(cadata=pem)
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    return context


def recipe(name, etc):
    """One of the terminal's scripts, with this folder in place of /etc."""
    script = etc.parent / name
    script.write_text((ROOT / "deploy/terminal" / name).read_text().replace("/etc/", f"{etc}/"))
    script.chmod(0o755)
    return script


def run_trust(etc, url, fingerprint):
    command = [recipe("fairhall-trust", etc), url, *fingerprint.split()]
    return subprocess.run(command, capture_output=True, text=True, env={"PATH": "/usr/bin:/bin"})
