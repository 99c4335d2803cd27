"""The steps of docs/operating/upgrading.md, from an earlier release's own running code, with all three games
in play."""

import pytest

from tests.promises import books, mid_play, releases
from tests.promises.clock import Clock
from tests.support.files import ROOT
from tests.support.servers.server import Server, refusal_line, run

pytestmark = pytest.mark.deployment


@pytest.mark.parametrize(
    ("commit", "safeguards"), [*((commit, False) for commit in releases.COMMITS), ("76fdbeb", True)]
)
async def test_an_upgrade_in_mid_play_voids_nothing_and_pays_everything(
    commit, safeguards, new_database, tmp_path
):
    old, database = releases.command(commit, tmp_path), await new_database("template0")
    as_owner = ["--database-url", database.owner_url]
    flags = ["--database-url", database.url, "--key-file", tmp_path / "keys.json"]
    assert run("migrate", *as_owner, command=old).returncode == 0
    clock = Clock(lambda: database.owner_url)
    clock.install()

    with Server("--demo", *flags, command=old) as old_node:
        api = mid_play.Api(old_node.url)
        facts = mid_play.begin(api, clock)
        # However slow the machine is, the upgrade then takes ten seconds of the games' time.
        clock.stop_at(clock.now())
        if safeguards:
            assert api.ok("PUT", "admin", "/safeguards", {})["on"]
        backup = run("backup", tmp_path / "backup", *flags, backup_passphrase="play-money-only")
        assert backup.returncode == 0, backup.stderr
        seen = mid_play.look(api, facts)
        assert old_node.stop() == 0
    migrated = run("migrate", *as_owner)
    assert migrated.returncode == 0, migrated.stderr
    if releases.migration_hashes(tmp_path) != releases.migration_hashes(ROOT):
        assert "Migrated from" in migrated.stdout
        assert refusal_line(run("serve", "--demo", "--port", 0, *flags, command=old)).endswith(
            "[database-newer]"
        )
    clock.skip(10)

    with Server("--demo", *flags) as node:
        api = mid_play.Api(node.url, facts["tokens"])
        assert mid_play.includes(mid_play.look(api, facts), seen)
        clock.run()
        mid_play.finish(api, clock, facts)
        books.check(facts, flags, tmp_path / "records")
