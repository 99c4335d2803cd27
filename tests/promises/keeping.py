"""Keep a release's interfaces, and a data folder of its own in mid-play. `scripts/keep-release` calls these."""

import json
from pathlib import Path

import psycopg

import fairhall
from fairhall._internal.store.cluster import Cluster
from tests.promises import codes, folder, interfaces, mid_play
from tests.promises.clock import Clock
from tests.support import metrics
from tests.support.server import Server

# Its paths are relative, so that it works wherever it is put.
_SETTINGS = """\
demo = true
data_dir = "data"
key_file = "data/keys.json"
idle_seconds = 900
help_line = "The kept help line"
public_url = "https://play.example.org"
"""


def keep_interfaces(kept, work):
    with Server("--demo", "--data-dir", work / "data") as server:
        mid_play.Api(server.url).get(None, "/holdem")  # The metrics of requests have no labels before one.
        served = metrics.described(server.url)
    kept.mkdir()
    _write(kept / "openapi.json", interfaces.openapi())
    _write(kept / "names.json", interfaces.names())
    _write(kept / "refusal-codes.json", codes.raised(Path(fairhall.__file__).parent))
    _write(kept / "metrics.json", served)


def keep_mid_play(kept, work):
    (settings := work / "settings.toml").write_text(_SETTINGS)
    data = work / "data"
    clock = Clock(lambda: folder.owner_url(data))
    with Cluster(data).in_use():  # So that the database outlasts the node.
        with Server("--config", settings):
            pass  # The first start makes the schema, which the clock needs.
        with clock.installed():
            with Server("--config", settings) as server:
                api = mid_play.Api(server.url)
                facts = mid_play.begin(api, clock)
                clock.stop_at(clock.now())
                facts["seen"] = mid_play.look(api, facts)
            with psycopg.connect(folder.owner_url(data)) as connection:
                # Fairhall takes the next run of this job for the last time at which a node was running.
                [(moment,)] = connection.execute(
                    "SELECT greatest(clock(), max(due_at)) FROM due_work WHERE job = 'chain'"
                )
        folder.keep(data, kept)
    (kept / "settings.toml").write_text(_SETTINGS)
    _write(kept / "facts.json", {"kept_at": moment.isoformat(), **facts})


def _write(file, content):
    file.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
