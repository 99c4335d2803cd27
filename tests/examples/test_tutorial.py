"""The keno's README, followed as it is written in a copy of the checkout."""

import os
import re
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import chdir, closing
from types import SimpleNamespace

import pytest
from playwright.async_api import expect

from tests.browser.conftest import browser  # noqa: F401 (It is a fixture.)
from tests.support.browser.screens import box, button, go
from tests.support.files import ROOT
from tests.support.servers.server import Server

README = (ROOT / "examples/games/keno/README.md").read_text()
BLOCK = re.compile(r"(.*?)^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
TOOLS = (".venv", "node_modules")


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """The caches are copied too, so that Python and mypy work only on what the tutorial changes."""
    copy = tmp_path / "checkout"
    copy.mkdir()
    listed = subprocess.run(["git", "ls-files"], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    for name in {path.split("/")[0] for path in listed.splitlines()}:
        if (ROOT / name).is_dir():
            # Python writes its cache through drafts, which another test's process may rename at any moment.
            shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("*.png", "*.pyc.*"))
        else:
            shutil.copy2(ROOT / name, copy)
    for file in ROOT.glob(".mypy_cache/*/*.db"):  # Through SQLite, because mypy may be writing to it.
        target = copy / file.relative_to(ROOT)
        target.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(file)) as original, closing(sqlite3.connect(target)) as duplicate:
            original.backup(duplicate)
    for name in TOOLS:
        (copy / name).symlink_to(ROOT / name)
    for name in [name for name in os.environ if name.startswith(("FAIRHALL_", "PYTEST_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PYTHONPATH", str(copy / "src"))  # The environment would import the original.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    # These two test a client generator and import-linter themselves, and cost more than the others together.
    monkeypatch.setenv("PYTEST_ADDOPTS", "-k 'not generated_client and not game_that_imports_another'")
    with chdir(copy):
        yield copy


def edited(text, diff):
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
    assert text.count(old) == 1, old
    return text.replace(old, new)


def follow(checkout):
    """Do each block in turn. At each `serve`, give the running server, and stop it when asked for the next."""
    printed = None
    for prose, language, block in BLOCK.findall(README):
        if language == "sh":
            for line in block.splitlines():
                if " serve " in line:
                    command, flags = map(shlex.split, line.split(" serve "))
                    with Server(*flags, command=command) as server:
                        yield server
                else:
                    ended = subprocess.run(line, shell=True, capture_output=True, text=True)
                    assert ended.returncode == 0, f"{line}\n{ended.stdout}{ended.stderr}"
                    printed = ended.stdout
        elif language == "text":
            assert printed.endswith(block)
        else:
            file = checkout / re.findall(r"`(\S+/\S+\.\w+)`", prose)[-1]
            file.write_text(edited(file.read_text(), block) if language == "diff" else block)


async def kenos_terms(browser, server):  # noqa: F811
    office = await browser.open(SimpleNamespace(server=server), "/office?demo=admin")
    await go(office, "Games")
    terms = office.locator("section", has=office.get_by_role("region", name="Terms of Little Keno"))
    await expect(terms).to_contain_text("$15.00")
    return office, button(terms, "Change terms")


@pytest.mark.deployment
@pytest.mark.timeout(900)
async def test_the_tutorial_ships_the_keno(checkout, browser):  # noqa: F811
    with closing(follow(checkout)) as servers:
        office, change = await kenos_terms(browser, next(servers))
        await expect(change).to_have_count(0)
        await office.close()

        office, change = await kenos_terms(browser, next(servers))
        await change.click()
        await box(office, "Prize for 3 hits").fill("20")
        await button(office, "Show the effect").click()
        await expect(office.get_by_role("row", name="Return")).to_contain_text("70.91%80.00%")
        await office.close()

        shipped = next(servers)
        assert shipped.arguments[0] == ".venv/bin/fairhall"
        office, change = await kenos_terms(browser, shipped)
        await expect(change).to_be_visible()
        await office.close()
        assert list(servers) == []
    assert '"/api/v1/keno/tickets"' in (checkout / "docs/openapi.json").read_text()


def test_git_ignores_the_data_that_the_docs_commands_make():
    pages = [README, *(file.read_text() for file in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")))]
    lines = [line for page in pages for line in re.findall(r"(?:fairhall|-m examples) [^`\n]+", page)]
    folders = {name for line in lines for name in re.findall(r"--data-dir ([a-z][\w-]*)", line)}
    records = {name for line in lines for name in re.findall(r" records .*--out ([a-z][\w-]*)", line)}
    backups = {name for line in lines for name in re.findall(r" ([\w-]+\.backup)\b", line)}
    assert "keno-demo" in folders and records and backups
    made = backups | {
        f"{name}/file" for name in {*folders, *records, *(f"{name}-backups" for name in folders)}
    }
    ended = subprocess.run(["git", "check-ignore", *made], cwd=ROOT, capture_output=True, text=True)
    assert made - set(ended.stdout.split()) == set()
