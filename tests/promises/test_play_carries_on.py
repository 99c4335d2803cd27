"""Each release left a data folder in the middle of all three games."""

import json

import httpx
import pytest

from tests.promises import books, folder, mid_play, releases
from tests.promises.clock import Clock
from tests.support.servers.server import Server

pytestmark = pytest.mark.deployment


@releases.each_kept("mid-play*")
def test_all_that_was_in_play_in_its_data_folder_ends_and_is_paid(kept, tmp_path):
    data = tmp_path / "data"
    facts = json.loads((kept / "facts.json").read_bytes())
    flags = folder.upgradable(kept, tmp_path)

    with Server(*flags) as server:
        api, clock = mid_play.Api(server.url, facts["tokens"]), Clock(lambda: folder.owner_url(data))
        seen = mid_play.look(api, facts)
        for name, then in facts["seen"].items():
            assert mid_play.includes(seen[name], then), (name, seen[name], then)
        assert api.get("starship", "/player-session")["idle_seconds"] == 900
        assert "The kept help line" in httpx.get(f"{server.url}/terminal", trust_env=False).text
        clock.run()
        mid_play.finish(api, clock, facts)
        books.check(facts, flags, tmp_path / "records")
