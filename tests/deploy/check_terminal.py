"""The recipe in docs/operating/terminals.md.

It is slow and needs root, so `make terminal` runs it and `make test` does not.
"""

import os
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support.browser import paper
from tests.support.browser.terminal import RECIPE, printed, printer, terminal, until
from tests.support.games.holdem import OPENING

pytestmark = pytest.mark.timeout(300)

SHORTCUTS = [
    *(f"ctrl+{key}" for key in ("t", "n", "w", "l", "o", "s", "u", "h", "j", "f", "d", "p", "F4")),
    *(f"ctrl+shift+{key}" for key in ("n", "p", "w", "Delete")),
    *("F1", "F11", "F12", "shift+Escape", "alt+Home", "alt+Left", "alt+F4"),
]
DEVELOPER_TOOLS = ["ctrl+shift+i", "ctrl+shift+j", "ctrl+shift+c"]


def keep(picture, name):
    if shots := os.environ.get("SCREENSHOTS"):
        picture.save(Path(shots) / f"{name}.png")


@pytest.fixture
def folder():
    assert os.geteuid() == 0, "Run this as root, which can give one browser a policy of its own."
    with tempfile.TemporaryDirectory() as name:  # An ordinary user may not enter pytest's own.
        Path(name).chmod(0o755)
        yield Path(name)


@contextmanager
def site(answer):
    """Gives its address, and the paths that a browser has asked it for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if "Chrome" in self.headers["User-Agent"]:
                asked.append(self.path)
            status, page = answer()
            self.send_response(status)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(page.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


@pytest.mark.parametrize(
    ("roll", "points", "margin", "drawer"),
    [("58", 164, 14, "Open"), ("58", 136, 0, "Shut"), ("80", 226, 14, "Open")],
    ids=["58 mm", "58 mm, whose page is only what prints", "80 mm"],
)
async def test_tickets_print_with_no_dialog_and_scan(new_world, folder, roll, points, margin, drawer):
    pub = await new_world(served=True, at=OPENING)
    with (
        printer(folder, points, margin, drawer),
        terminal(folder, pub.server.url, f"/counter?demo=anchor-clerk&paper={roll}") as screen,
    ):
        screen.wait_for_fairhall()
        screen.change("key", "n")
        screen.do("type", "--delay", "250", "21 ")
        screen.change("key", "Return")
        screen.do("key", "p")
        until(lambda: len(printed(folder)) >= 2 and not list(folder.glob("spool/d*")))
    pages, clerk = printed(folder), await pub.staff("anchor-clerk")
    assert [opens for _, opens in pages] == [drawer == "Open"] * 2
    for serial, (dots, _) in enumerate(pages, 1):
        keep(dots, f"cups-{points}-{serial}")
        number, link = sorted(paper.scan(dots))
        assert (await clerk.post("/holdem/checks", control_number=number))["serial"] == serial
        assert f"&serial={serial}&" in link


async def test_no_key_leaves_the_screen_and_the_pairing_outlives_the_browser(new_world, folder):
    hall = await new_world(served=True)
    admin = await hall.staff("admin")
    added = await admin.post("/devices", venue_id=await hall.venue_id(), kind="terminal", name="By the door")
    with printer(folder, 164, 14, "Open"), terminal(folder, hall.server.url, "/terminal") as screen:
        screen.wait_for_fairhall()
        screen.do("type", "--delay", "250", added["code"])
        screen.change("key", "Return")
        paired = screen.picture()
        for words in [("click", "3"), *(("key", keys) for keys in SHORTCUTS)]:
            screen.do(*words)
            assert not screen.differs_from(paired), words
        for keys in DEVELOPER_TOOLS:
            screen.do("key", keys)
            keep(screen.picture(), f"terminal-{keys}")
            screen.do("key", "Escape")  # It dismisses Chromium's refusal, and would not close the tools.
            assert not screen.differs_from(paired), keys
        assert printed(folder) == []
    with terminal(folder, hall.server.url, "/terminal") as screen:
        screen.wait_for_fairhall()
        until(lambda: not screen.differs_from(paired))


def test_it_waits_for_its_server_may_make_sound_untouched_and_opens_no_other_site(folder):
    with site(lambda: (200, "")) as (elsewhere, strayed):
        page = f"""<iframe src="{elsewhere}/framed"></iframe><script>
            onload = () => new AudioContext().resume().then(() => fetch("/sound"))
                .then(() => (location = "{elsewhere}/opened"));
        </script><body style="background: navy">"""
        answers = iter([(502, "The server is starting.")] * 2)
        with site(lambda: next(answers, (200, page))) as (home, asked), terminal(folder, home, "/") as screen:
            until(lambda: "/sound" in asked)
            until(
                lambda: min(screen.picture().getpixel((900, 700))) > 200
            )  # Chromium's page of refusal is white.
        assert asked.count("/") == 1 and strayed == []


def test_systemd_accepts_the_unit():
    command = ["systemd-analyze", "verify", RECIPE / "fairhall-terminal.service"]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 0 and "fairhall" not in ended.stderr, ended.stderr
