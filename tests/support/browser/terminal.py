"""A machine set up as docs/operating/terminals.md says, with a virtual display and a printer that writes its
dots to a file."""

import os
import shutil
import signal
import struct
import subprocess
import time
from contextlib import contextmanager, suppress

from PIL import Image, ImageChops, ImageGrab, ImageOps

from tests.support.files import ROOT

RECIPE = ROOT / "deploy" / "terminal"
_HEADER_BYTES = 1796
_SETTLE_SECONDS = 1.5

_DRIVER = """*PPD-Adobe: "4.3"
*ModelName: "Receipt"
*NickName: "Receipt"
*ColorDevice: False
*cupsFilter: "application/vnd.cups-raster 0 -"
*OpenUI *Resolution: PickOne
*OrderDependency: 10 AnySetup *Resolution
*DefaultResolution: 203dpi
*Resolution 203dpi: "<</HWResolution[203 203]/cupsColorSpace 3/cupsBitsPerColor 1>>setpagedevice"
*CloseUI: *Resolution
*OpenUI *PageSize: PickOne
*OrderDependency: 10 AnySetup *PageSize
*DefaultPageSize: Roll
*PageSize Roll: "<</PageSize[{width} 842]>>setpagedevice"
*CloseUI: *PageSize
*DefaultImageableArea: Roll
*ImageableArea Roll: "{margin} 0 {right} 842"
*DefaultPaperDimension: Roll
*PaperDimension Roll: "{width} 842"
*OpenUI *Drawer: PickOne
*OrderDependency: 10 AnySetup *Drawer
*DefaultDrawer: Shut
*Drawer Shut: "<</cupsInteger0 0>>setpagedevice"
*Drawer Open: "<</cupsInteger0 1>>setpagedevice"
*CloseUI: *Drawer
"""


def until(condition, seconds=60):
    ends = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < ends, "It did not happen in time."
        time.sleep(0.2)
    return found


@contextmanager
def running(*command, **how):
    with subprocess.Popen(command, start_new_session=True, **how) as process:
        try:
            yield process
        finally:
            process.terminate()  # Xvfb and Cage then take their sockets away.
            with suppress(subprocess.TimeoutExpired):
                process.wait(3)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def printer(folder, width, margin, drawer):
    """A CUPS of its own, whose default queue has a page of this width and these margins, in points."""
    for name in ("spool", "cache", "state", "scratch"):
        (folder / name).mkdir()
    (folder / "scratch").chmod(0o1777)
    socket = folder / "cups.sock"
    (folder / "driver.ppd").write_text(_DRIVER.format(width=width, margin=margin, right=width - margin))
    (folder / "cupsd.conf").write_text(
        f"Listen {socket}\nBrowsing No\nPreserveJobFiles No\n"
        "<Policy default>\n<Limit All>\nOrder deny,allow\n</Limit>\n</Policy>\n"
    )
    (folder / "files.conf").write_text(
        f"FileDevice Yes\nServerRoot {folder}/state\nStateDir {folder}/state\nRequestRoot {folder}/spool\n"
        f"CacheDir {folder}/cache\nTempDir {folder}/scratch\nErrorLog stderr\n"
        f"AccessLog {folder}/access\nPageLog {folder}/pages\nPrintcap {folder}/printcap\n"
    )
    with running("cupsd", "-f", "-c", folder / "cupsd.conf", "-s", folder / "files.conf"):
        until(socket.exists, 10)
        queue = ["-p", "receipts", "-E", "-v", f"file://{folder}/printed", "-P", folder / "driver.ppd"]
        for flags in (queue, ["-p", "receipts", "-o", f"Drawer={drawer}"], ["-d", "receipts"]):
            subprocess.run(["lpadmin", "-h", socket, *flags], check=True)
        yield


def printed(folder):
    """Each whole page that the driver was given, and whether its header says to open the drawer."""
    raster = (folder / "printed").read_bytes()[4:] if (folder / "printed").exists() else b""
    pages = []
    while len(raster) >= _HEADER_BYTES:
        size, [drawer] = struct.unpack_from("II", raster, 372), struct.unpack_from("I", raster, 452)
        end = _HEADER_BYTES + (size[0] + 7) // 8 * size[1]
        if len(raster) < end:
            break
        dots = Image.frombytes("1", size, raster[_HEADER_BYTES:end])
        pages.append((ImageOps.invert(dots.convert("L")), bool(drawer)))
        raster = raster[end:]
    return pages


class Screen:
    """The policy shuts out the developer tools, and so Playwright. This has only a keyboard, a mouse and eyes."""

    def __init__(self, environment):
        self.environment = environment

    def do(self, *words):
        subprocess.run(["xdotool", *words], env=self.environment, check=True)
        time.sleep(_SETTLE_SECONDS)

    def picture(self):
        return ImageGrab.grab(xdisplay=self.environment["DISPLAY"])

    def differs_from(self, picture):
        """By more than a caret or a countdown does."""
        same = ImageChops.difference(self.picture(), picture).convert("L").histogram()[0]
        return same < 0.99 * picture.width * picture.height

    def change(self, *words):
        before = self.picture()
        self.do(*words)
        until(lambda: self.differs_from(before))
        time.sleep(_SETTLE_SECONDS)

    def wait_for_fairhall(self):
        def is_drawn():
            colours = self.picture().getcolors(2**24)
            _, (red, _, blue) = max(colours)
            return red < blue < 128 and len(colours) > 500

        until(is_drawn)
        self.do("mousemove", "5", "760")


@contextmanager
def terminal(folder, server, path):
    """Run the launcher under Cage, as an ordinary user. A second run in the same folder has the same profile."""
    shutil.copytree("/etc/chromium", folder / "chromium", dirs_exist_ok=True)
    (policies := folder / "chromium/policies/managed").mkdir(parents=True, exist_ok=True)
    policy = (RECIPE / "policy.json").read_text().replace("https://play.example.org", server)
    (policies / "fairhall.json").write_text(policy)
    (home := folder / "home").mkdir(mode=0o700, exist_ok=True)
    shutil.chown(home, "nobody")
    launcher = shutil.copy(RECIPE / "fairhall-terminal", folder)
    with running("Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24", stdout=subprocess.PIPE) as xvfb:
        environment = {
            "PATH": "/usr/bin:/bin",
            "DISPLAY": f":{int(xvfb.stdout.readline())}",
            "HOME": home,
            "XDG_RUNTIME_DIR": home,
            "CUPS_SERVER": folder / "cups.sock",
            "WLR_RENDERER": "pixman",
        }
        # The policy is mounted where only this browser sees it.
        mounted = ["unshare", "--mount", "sh", "-c", 'mount --bind "$0" /etc/chromium && exec "$@"']
        as_user = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
        offline = [
            "--disable-gpu",
            "--disable-quic",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
        shown = ["cage", "--", launcher, server + path, *offline]
        with running(*mounted, folder / "chromium", *as_user, *shown, env=environment):
            yield Screen(environment)
