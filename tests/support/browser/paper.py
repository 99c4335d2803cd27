"""A receipt printer of 203 dots an inch, and a scanner for what it prints."""

import base64
import io
from itertools import groupby

import zxingcpp
from PIL import Image, ImageOps

from fairhall._internal.accounts import numbers

HEAD_DOTS = {"80": 560, "58": 384}
MARGIN_DOTS = 40
_DOTS_PER_PX = 203 / 96

_SHEETS = """() => [...document.querySelectorAll("#printer .paper")].map((sheet) => {
    const box = sheet.getBoundingClientRect(), all = document.createRange();
    all.selectNodeContents(sheet);
    const parts = [...sheet.querySelectorAll(":not(canvas)")].map((part) => part.getBoundingClientRect());
    const drawn = [...all.getClientRects(), ...parts].filter((part) => part.width);
    return {
        middle: box.x + scrollX + box.width / 2, y: box.y + scrollY, height: box.height,
        reach: Math.max(...drawn.flatMap((part) => [part.left, part.right])
            .map((x) => Math.abs(x - box.x - box.width / 2))),
        codes: sheet.querySelectorAll(".barcode, .qr").length,
    };
})"""


def scan(printed):
    """The codes on what a head printed, which is black or white. Every bar must be its exact number of dots."""
    roll = ImageOps.expand(printed.convert("L").point(lambda grey: 255 * (grey > 127)), MARGIN_DOTS, 255)
    found = zxingcpp.read_barcodes(roll)
    for code in (code for code in found if code.format == zxingcpp.BarcodeFormat.Code128):
        y = (code.position.top_left.y + code.position.bottom_left.y) // 2
        line = roll.crop((0, y, roll.width, y + 1)).tobytes().strip(b"\xff")
        assert _runs(line) == [2 * run for run in _runs(numbers.bars(code.text))]
    return [code.text for code in found]


def _runs(line):
    return [len(list(run)) for _, run in groupby(line)]


async def read_on_each_roll(page, keep_as=None):
    """The codes on the sheets in the page's printer, which must fit each roll and read the same on both."""
    chosen = await page.evaluate("document.documentElement.dataset.paper")
    read = {}
    for width in sorted(HEAD_DOTS, key=lambda width: width == chosen):
        await page.evaluate("width => document.documentElement.dataset.paper = width", width)
        read[width] = await _read(page, width, keep_as)
    assert sorted(read["58"]) == sorted(read["80"])
    return read[chosen]


async def _read(page, width, keep_as):
    sheets, codes = await page.evaluate(_SHEETS), []
    assert sheets, "Nothing was printed."
    for place, sheet in enumerate(sheets):
        assert round(2 * sheet["reach"] * _DOTS_PER_PX) <= HEAD_DOTS[width], f"It is too wide for {width} mm."
        if not (sheet["codes"] or keep_as):
            continue
        printed = await _print(page, sheet, HEAD_DOTS[width])
        if keep_as:
            ImageOps.expand(printed, (MARGIN_DOTS, 0), 255).save(f"{keep_as}-{width}mm-{place + 1}.png")
        found = scan(printed)
        assert len(found) == sheet["codes"], f"A code does not scan on {width} mm."
        codes += found
    return codes


async def _print(page, sheet, dots):
    """Magnifying, unlike zooming, keeps the layout's rounding to whole pixels, as printing does."""
    across = 3 * 96  # Whole inches are whole dots, so the picture is not stretched to fit.
    left = round(sheet["middle"] - across / 2)
    clip = {"x": left, "y": int(sheet["y"]), "width": across, "height": (sheet["height"] // 96 + 1) * 96}
    session = await page.context.new_cdp_session(page)
    shot = await session.send(
        "Page.captureScreenshot", {"clip": clip | {"scale": _DOTS_PER_PX}, "captureBeyondViewport": True}
    )
    await session.detach()
    await page.emulate_media(media="print")  # A session takes the emulation with it.
    picture = Image.open(io.BytesIO(base64.b64decode(shot["data"]))).convert("L")
    edge = round((sheet["middle"] - left) * _DOTS_PER_PX - dots / 2)
    return picture.crop((edge, 0, edge + dots, int(sheet["height"] * _DOTS_PER_PX)))
