"""Each folder here is what one release stored."""

import asyncio
import json
from pathlib import Path
from types import SimpleNamespace

import asyncpg
import pytest

from fairhall import verify
from fairhall._internal.office.audit import audit
from fairhall._internal.settings import Settings
from fairhall._internal.store.backup import restoring
from tests.support.recovery import quietly, release

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))
each_release = pytest.mark.parametrize("kept", RELEASES, ids=lambda folder: folder.name)


def test_the_first_release_is_kept():
    assert RELEASES[0].name == "0.1.0"


@each_release
def test_its_record_of_each_game_verifies(kept):
    found = verify.check_files(
        kept / "records", public_key=(kept / "public-key.pem").read_bytes(), allow_gaps=True
    )
    assert (found.valid, found.faults) == ({"starship": 1, "big": 1, "holdem": 1}, [])


@each_release
async def test_its_backup_opens_whole_passes_the_audit_and_honours_its_papers(
    kept, new_database, new_node, tmp_path
):
    facts, database = json.loads((kept / "facts.json").read_bytes()), await new_database("template0")
    target = Settings(database_url=database.owner_url, key_file=tmp_path / "keys.json", demo=True)
    await asyncio.to_thread(
        restoring.restore, target, kept / "demo.backup", facts["passphrase"], None, quietly
    )
    owner, store = await asyncpg.connect(database.owner_url), SimpleNamespace()
    store.settings = Settings(database_url=database.url, key_file=target.key_file, demo=True)
    world = await new_node(SimpleNamespace(database=database, owner=owner, store=store))

    found = await audit(world.store, [facts["checkpoint"]])
    assert found.findings == []
    assert (found.transactions, found.rounds) == (facts["transactions"], facts["rounds"])
    assert found.balances_cents == facts["balances_cents"]
    for file in (kept / "records").iterdir():
        record = json.loads(file.read_bytes())
        assert await world.caller().get(f"/rounds/{record['header']['round']}/record") == record

    await release(world)
    cashier, clerk = await world.staff("summit-cashier"), await world.staff("anchor-clerk")
    paid = await cashier.post(
        "/accounts/cash-outs", **facts["login"] | {"account": facts["slip"]}, amount_cents=None
    )
    assert paid["cash_cents"] == 2000
    assert (await clerk.post("/answers/kept-for-good", path="/api/v1/holdem/sales"))["tickets"][
        0
    ].items() >= facts["ticket"].items()
    assert (await clerk.post("/holdem/payments", control_number=facts["ticket"]["control_number"]))[
        "cash_cents"
    ] == 200
    assert await world.findings() == []
    await owner.close()
