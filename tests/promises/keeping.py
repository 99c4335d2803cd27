"""Have a release's own code store one of each thing that later releases must open. `scripts/keep-release` calls these.

Each function is given the release's command, the path to make, and an empty folder to work in.
"""

import json
import lzma
import re
import shutil
import sqlite3
import time
from contextlib import closing

import httpx
import psycopg

from fairhall._internal.store.install.cluster import Cluster
from tests.promises import folder, mid_play
from tests.promises.clock import Clock
from tests.promises.mid_play import PASSWORD, PIN
from tests.support.servers.server import Server, run, simulate

_PASSPHRASE = "play-money-only"

# Its paths are relative, so that it works wherever it is put.
_SETTINGS = """\
demo = true
data_dir = "data"
key_file = "data/keys.json"
idle_seconds = 900
help_line = "The kept help line"
public_url = "https://play.example.org"
"""


def keep_backup(command, backup, work):
    """With a record of each game beside it."""
    data = "--demo", "--data-dir", work / "data"
    with Server(*data, command=command) as server:
        simulate(server, 2, command=command)
        facts = _work_a_day(mid_play.Api(server.url))
    audit = json.loads(_run(command, "audit", "--json", *data))
    facts |= {name: audit[name] for name in ("transactions", "rounds", "balances_cents")}
    _run(command, "backup", backup, *data)
    _keep_records(command, data, backup.parent, work)
    _write(backup.parent / "facts.json", {"passphrase": _PASSPHRASE, **facts})


def _work_a_day(api):
    """What the simulated players do not do. Returns what a player would hold afterwards."""
    cashier, supervisor, clerk = "summit-cashier", "summit-supervisor", "anchor-clerk"
    api.sign_in(cashier, supervisor, clerk, "admin")
    slip = api.post(cashier, "/accounts", amount_cents=20_000, pin=PIN, age_confirmed=True)
    login = {"account": slip["account_number"], "pin": PIN}
    grounds = {"reason": "Keyed wrongly", "second": {"username": supervisor, "password": PASSWORD}}
    api.post(
        cashier, "/changes/reversals", transaction_id=slip["transaction_id"], correct_cents=2000, **grounds
    )
    api.post(cashier, "/accounts/exclusions", **login, days=1095)
    for till in api.get(supervisor, "/tills")["items"]:
        api.post(supervisor, f"/tills/{till['id']}/count", counted_cents=1500)
        api.post("admin", f"/tills/{till['id']}/sign-off", reason="Wrong change")
    venue_id = api.get(supervisor, "/staff-session")["venue"]["id"]
    day = api.get(supervisor, f"/venues/{venue_id}/day")["business_day"]
    closed = api.post(supervisor, f"/venues/{venue_id}/closes", business_day=day)
    draw = api.get(clerk, "/holdem")["coming"][-1]["number"]
    sale = {"first_draw": draw, "hands": 1, "draws": 1, "total_cents": 200, "age_confirmed": True}
    [ticket] = api.ok("POST", clerk, "/holdem/sales", sale, "kept-for-good")["tickets"]
    paper = {name: ticket[name] for name in ("control_number", "pocket")}
    return {
        "login": login,
        "slip": slip["control_number"],
        "ticket": paper,
        "checkpoint": closed["checkpoint"],
    }


def keep_witnessed(command, kept, work):
    """A witness's journal, and a record of each shared game that it witnessed."""
    data, witness = ("--demo", "--data-dir", work / "data"), work / "data" / "demo-witness"
    with Server(*data, "--demo-witness", command=command) as server:
        simulate(server, 2, command=command)
        url = re.search(r"witness at (\S+)/", server.log)[1]
        while (status := httpx.get(f"{url}/status", trust_env=False).json())["unpublished"]:
            time.sleep(0.5)
    kept.mkdir()
    _keep_records(command, data, kept, work)
    (kept / "records" / "starship.json").unlink()  # It has no shared round, so no witness.
    shutil.copyfile(witness / "public-key.pem", kept / "witness-key.pem")
    shutil.copyfile(witness / "stand-in-relay" / "info.json", kept / "beacon.info")
    with closing(sqlite3.connect(witness / "witness.sqlite")) as journal:
        journal.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    (kept / "witness.sqlite.xz").write_bytes(lzma.compress((witness / "witness.sqlite").read_bytes()))
    _write(kept / "status.json", {name: status[name] for name in ("rounds", "faults", "streams", "key_id")})


def _keep_records(command, data, kept, work):
    _run(command, "records", "--out", records := work / "records", *data)
    shutil.copyfile(records / "public-key.pem", kept / "public-key.pem")
    (kept / "records").mkdir()
    for game in (path for path in records.iterdir() if path.is_dir()):
        richest = max(game.iterdir(), key=lambda file: file.stat().st_size)
        shutil.copyfile(richest, kept / "records" / f"{game.name}.json")


def keep_mid_play(command, kept, work):
    """Its keys have been rotated once, so that the key file holds two secrets and each has been used."""
    (settings := work / "settings.toml").write_text(_SETTINGS)
    data = work / "data"
    clock = Clock(lambda: folder.owner_url(data))
    with Cluster(data).in_use():  # So that the database outlasts the node.
        with Server(
            "--config", settings, command=command
        ):  # The first start makes the schema, which the clock needs.
            _run(command, "rotate-keys", "--config", settings)
        with clock.installed():
            with Server("--config", settings, command=command) as server:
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


def _run(command, *arguments):
    ended = run(*arguments, command=command, backup_passphrase=_PASSPHRASE)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout


def _write(file, content):
    file.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
