"""Who may choose where backups go, and what the Overview says of them."""

from datetime import timedelta

import pytest

from fairhall._internal.office.setup.setup import setup_code
from fairhall._internal.refusals import Refusal
from fairhall._internal.store.backup import saving, status
from tests.support.logins import STRONG, WHY, approve, enrol_app
from tests.support.recovery import PASSPHRASE, quietly
from tests.support.small_hall import SmallHall

PATH = "/changes/backups"


@pytest.fixture
def automatic_world(new_world, tmp_path, monkeypatch):
    """It answers as one on the private cluster would, though nothing writes its backups."""
    monkeypatch.setattr(status, "is_automatic", lambda _: True)
    (tmp_path / "data/inside").mkdir(parents=True)
    return lambda **how: new_world(data_dir=tmp_path / "data", **how)


async def test_with_a_pair_one_administrator_cannot_have_the_keys_sent_anywhere(automatic_world, tmp_path):
    hall = await SmallHall.found(automatic_world)
    owner, asked = await hall.as_("owner"), {"backup_folder": str(tmp_path), "passphrase": PASSPHRASE, **WHY}
    change = await owner.post(PATH, **asked)
    assert change["state"] == "waiting" and not (await owner.get("/overview"))["backups"]["folder_chosen"]
    assert await owner.refused(PATH, **asked, second=await hall.login("supervisor")) == (
        403,
        "wrong-second-person",
    )

    await approve(await hall.as_("partner"), change)
    found = (await owner.get("/overview"))["backups"]
    assert (found["folder_chosen"], found["backup_folder"]) == (True, str(tmp_path))
    assert "same-disk" in found["problems"] and PASSPHRASE not in await hall.world.dump()

    await owner.post(PATH, **asked, second=await hall.login("partner"))
    assert await hall.world.owner.fetchval("SELECT count(*) FROM alerts WHERE kind = 'backups-changed'") == 1
    box = await hall.world.owner.fetchval("SELECT choice_box FROM backups")
    with pytest.raises(Refusal, match="tampered"):
        status.unseal(hall.world.store.keys, box[:-1])


async def test_a_lone_founder_chooses_alone_and_a_bad_choice_is_refused(automatic_world, tmp_path):
    world = await automatic_world(demo=False)
    founder = {"username": "owner", "name": "Test owner", "password": STRONG}
    owner = world.caller(
        (await world.caller().post("/setup", code=setup_code(world.store), **founder))["token"]
    )
    await enrol_app(world, owner, STRONG)
    asked = {"backup_folder": str(tmp_path), "passphrase": PASSPHRASE, **WHY}
    assert await owner.refused(PATH, **asked | {"passphrase": "password1234"}) == (422, "weak-password")
    for folder in ("relative", tmp_path / "missing", tmp_path / "data/inside", "/" + "x" * 900):
        assert await owner.refused(PATH, **asked | {"backup_folder": str(folder)}) == (422, "bad-folder")
    assert (await owner.refused(PATH, **asked | {"backup_folder": "/\0"}))[0] == 422
    assert (await owner.post(PATH, **asked))["state"] == "applied"


async def test_on_its_own_postgresql_the_overview_goes_by_the_backup_command(new_world, tmp_path):
    hall = await SmallHall.found(new_world)
    asked = {"backup_folder": str(tmp_path), "passphrase": PASSPHRASE, **WHY}
    assert await (await hall.as_("owner")).refused(PATH, **asked) == (409, "no-automatic-backups")

    world = hall.world
    saved = await saving.save(
        world.database.url, world.database.key_file, tmp_path / "b", PASSPHRASE, quietly
    )
    assert await saving.record(world.database.url, world.store.settings, saved)
    found = (await (await hall.as_("owner")).get("/overview"))["backups"]
    assert (found["automatic"], found["problems"]) == (False, {}) and found["backed_up_at"]
    hall.now += timedelta(hours=27)
    await hall.tick()
    assert list((await (await hall.as_("owner")).get("/overview"))["backups"]["problems"]) == ["old"]
