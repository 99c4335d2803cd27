"""A reader can follow every link, find every page from the map, and get started without a long read."""

import re
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.support.files import ROOT

DOCS = ROOT / "docs"
MAP = DOCS / "README.md"
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.rglob("*.md"), *(ROOT / "examples").rglob("*.md")])
FIRST_READ = [ROOT / "README.md", DOCS / "tour.md", DOCS / "first-start.md"]
GUIDES = sorted((DOCS / "guides").glob("*.md"))


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def links(page):
    """The file and the anchor of each link or picture that stays in the repository."""
    for token in (child for block in tokens(page) for child in block.children or []):
        if address := token.attrGet("href") or token.attrGet("src"):
            parts = urlsplit(address)
            if not parts.scheme:
                yield (page.parent / unquote(parts.path)).resolve() if parts.path else page, parts.fragment


def anchors(page):
    """GitHub makes a heading's anchor by dropping its punctuation, and putting a hyphen for each space."""
    blocks = tokens(page)
    headings = (blocks[place + 1].content for place, one in enumerate(blocks) if one.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading_that_exist():
    found = [(page, *link) for page in PAGES for link in links(page)]
    broken = [
        f"{page.relative_to(ROOT)}: {target}#{anchor}"
        for page, target, anchor in found
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert found and broken == []


def test_the_map_links_to_every_page():
    assert set(DOCS.rglob("*.md")) - {target for target, _ in links(MAP)} == {MAP}


def test_every_page_that_the_code_names_exists():
    folders = ("benchmarks", "deploy", "examples", "scripts", "soak", "src")
    files = (file for folder in folders for file in (ROOT / folder).rglob("*") if file.is_file())
    texts = (file.read_text("utf-8", "ignore") for file in files if file.suffix != ".pyc")
    named = {path for text in texts for path in re.findall(r"\bdocs/[\w/-]+\.md", text)}
    assert named and {path for path in named if not (ROOT / path).exists()} == set()


def test_the_pictures_are_those_that_the_pages_show_and_the_script_takes():
    kept = set((DOCS / "images").iterdir())
    shown = {target for page in PAGES for target, _ in links(page) if target.parent == DOCS / "images"}
    taken = re.findall(r'camera\.take\(.*"([\w-]+)"\)', (ROOT / "scripts/take-pictures").read_text("utf-8"))
    assert kept == shown == {DOCS / "images" / f"{name}.png" for name in taken}


@pytest.mark.parametrize(
    ("pages", "limit"), [(FIRST_READ, 3000), (GUIDES, 8000)], ids=["first read", "guides"]
)
def test_what_a_newcomer_must_read_stays_short(pages, limit):
    assert 0 < sum(len(page.read_text("utf-8").split()) for page in pages) < limit
