"""Changing the keys while play goes on."""

import json
from types import SimpleNamespace

import pytest
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from fairhall import verify
from fairhall._internal.office.audit import chain
from fairhall._internal.office.audit.audit import audit
from fairhall._internal.proof import encoding
from fairhall._internal.proof.keyring import KeyChange, Keyring
from fairhall._internal.refusals import Refusal
from fairhall._internal.rounds import records
from fairhall._internal.rounds.catalogue import GAMES
from fairhall._internal.settings import Settings
from fairhall._internal.store.continuity.heartbeat import Heartbeat
from fairhall._internal.store.install import opening
from fairhall._internal.store.secrets import keys, rotation
from tests.support.games.holdem import OPENING, at
from tests.support.games.starship import Play, played
from tests.support.proofs import signed_afresh
from tests.support.recovery import back_up, quietly, restore


@pytest.fixture
async def world(own_key_file, new_world):
    return await new_world(at=OPENING)


async def pem_of(world):
    return (await world.http.get("/api/v1/public-key")).content


async def record_of(world, play):
    return (await world.http.get(f"/api/v1/rounds/{play.game['id']}/record")).text


def verdict(record, pem):
    try:
        verify.check_record(record, public_key=pem)
    except Refusal as refusal:
        return refusal.code
    return "valid"


async def test_an_installation_that_never_rotates_has_the_first_key_file_and_a_plain_public_key(world):
    assert json.loads(world.database.key_file.read_text()).keys() == {"format", "secret"}
    assert (await pem_of(world)).count(b"BEGIN") == 1


async def test_all_that_came_before_still_works_and_the_old_key_file_opens_nothing_new(world, tmp_path):
    account, old_keys = await world.account(), keys.load(world.database.key_file)
    player, old_pem = await world.seat(account), await pem_of(world)
    before, across = await played(world, player), await (await Play.choose(world, player)).start()
    kept = await chain.checkpoint(world.store)
    await world.start_routine_audits()
    await records.export(world.store, GAMES, tmp_path, None, quietly)
    for _ in range(2):
        await rotation.rotate(world.store)

    await across.finish()
    after, pem = await played(world, await world.seat(account)), await pem_of(world)
    texts = [await record_of(world, play) for play in (before, across, after)]
    assert [verdict(text, pem) for text in texts] == ["valid"] * 3
    assert [verdict(text, old_pem) for text in texts] == ["valid", "wrong-key", "wrong-key"]
    assert load_pem_public_key(pem) == world.store.keys.public_key
    await records.export(world.store, GAMES, tmp_path, None, quietly)
    for path in (tmp_path, tmp_path / "starship"):
        assert verify.check_files(path, public_key=old_pem) == verify.Findings(
            valid={"starship": 3}, faults=[]
        )
    assert (await audit(world.store, [kept])).findings == await world.findings_of_both() == []
    await account.cashier.post("/accounts/lookups", account=account.slip["control_number"])
    with pytest.raises(InvalidTag):
        old_keys.decrypt(world.store.keys.encrypt(b"seed", "place"), "place")


async def test_whoever_has_the_old_key_can_neither_sign_a_later_round_nor_vouch_for_a_key_of_their_own(
    world, tmp_path
):
    stolen, own = world.store.keys.signer, Ed25519PrivateKey.generate()
    await rotation.rotate(world.store)
    await world.set_clock(at("20:10:06"))
    play = await played(world, await world.seat(await world.account()))
    record, pem = json.loads(await record_of(world, play)), await pem_of(world)

    def forged(signer):
        named = {"key_id": next(iter(Keyring(signer.public_key()).by_id))}
        return json.dumps(signed_afresh(record, signer, lambda header, _: header.update(named)))

    assert verdict(forged(stolen), pem) == "retired-key"
    (tmp_path / "forged.json").write_text(forged(own))
    fork = encoding.write_key(Keyring(own.public_key(), [KeyChange.make(stolen, own, 1)]))
    (tmp_path / "public-key.pem").write_text(fork)
    assert [fault.code for fault in verify.check_files(tmp_path, public_key=pem).faults] == ["wrong-key"]
    assert verdict(forged(own), pem + fork.encode()) == "wrong-key-change"
    unsigned = KeyChange(
        world.store.keys.public_key.public_bytes_raw() + KeyChange.make(own, own, 1).statement[32:]
    )
    assert (
        verdict(forged(own), encoding.write_key(Keyring(own.public_key(), [unsigned]))) == "wrong-key-change"
    )


async def test_the_new_key_is_not_used_until_every_running_node_has_it(world, tmp_path, monkeypatch):
    monkeypatch.setattr(rotation, "PATIENCE_SECONDS", 0)
    copy, shared = tmp_path / "keys.json", world.database.key_file
    copy.touch(0o600)
    copy.write_bytes(first := shared.read_bytes())
    elsewhere = world.store.settings.model_copy(update={"key_file": copy})
    async with opening.open_store(elsewhere, None, serving=True) as node:
        heartbeat, old = Heartbeat(node), node.keys.public_key
        await heartbeat.once()
        with pytest.raises(Refusal, match="Running nodes that lack it: 1"):
            await rotation.rotate(world.store)
        assert world.store.keys.public_key == old
        copy.write_bytes(shared.read_bytes())
        await heartbeat.once()
        await rotation.rotate(world.store)
        assert node.keys.decrypt(world.store.keys.encrypt(b"seed", "place"), "place") == b"seed"
        await heartbeat.once()
        assert old != node.keys.public_key == world.store.keys.public_key and len(node.keys.held) == 2
    copy.write_bytes(first)
    with pytest.raises(Refusal, match="lacks the new one"):
        async with opening.open_store(elsewhere, None, serving=True):
            pass


@pytest.mark.deployment
@pytest.mark.parametrize("case", ["old backup", "old backup, present key file", "new backup"])
async def test_backups_from_before_and_after_a_rotation_restore(
    world, new_database, new_node, tmp_path, case
):
    player = await world.seat(await world.account())
    await played(world, player)
    await back_up(world, tmp_path / "old")
    await rotation.rotate(world.store)
    await played(world, player)
    await back_up(world, tmp_path / "new")
    empty, key_file = (
        await new_database("template0"),
        world.database.key_file if "present" in case else tmp_path / "k",
    )
    await restore(tmp_path / case[:3], empty.owner_url, key_file)
    settings = Settings(database_url=empty.url, key_file=key_file, demo=True)
    back = await new_node(
        SimpleNamespace(store=SimpleNamespace(settings=settings), database=empty, owner=None)
    )
    assert await back.findings() == []
    if "present" in case:
        await rotation.rotate(back.store)
    assert (back.store.keys.public_key == world.store.keys.public_key) == (case != "old backup")
