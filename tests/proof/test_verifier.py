import copy
from hashlib import sha256

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from pydantic import ValidationError

from fairhall.draws.merkle import Tree
from fairhall.proof.record import Record, canonical
from fairhall.proof.verifier import verify
from fairhall.refusals import Refusal
from tests.support.starship import played, some_win


@pytest.fixture
async def play(world):
    return await played(world, await world.seat(await world.account()), some_win)


@pytest.fixture
async def record(world, play):
    return await world.caller().get(f"/rounds/{play.game['id']}/record")


def each_value_changed(value):
    if isinstance(value, dict | list):
        for place in value if isinstance(value, dict) else range(len(value)):
            for changed in each_value_changed(value[place]):
                whole = copy.copy(value)
                whole[place] = changed
                yield whole
    elif isinstance(value, str):
        yield value[:-1] + ("1" if value[-1] == "0" else "0")
    else:
        yield (value or 0) + 1


async def test_the_record_is_the_game_that_the_player_saw(world, play, record):
    verify(Record(**record), load_pem_public_key((await world.http.get("/api/v1/public-key")).content))
    header = record["header"]
    assert sha256(bytes.fromhex(header["seed"])).hexdigest() == play.game["commitment"]
    assert header["outcome"]["balls"] == play.game["balls"]
    assert record["wagers"] == [
        {"serial": c["serial"], "cards": c["numbers"], "stake_cents": 25} for c in play.game["cards"]
    ]
    assert sum(prize["prize_cents"] for prize in header["prizes"]) == play.game["won_cents"] > 0


async def test_changing_any_one_value_fails(world, record):
    forgeries = list(each_value_changed(record))
    assert len(forgeries) > 200
    for forged in forgeries:
        with pytest.raises((Refusal, ValidationError)):
            verify(Record(**forged), world.store.keys.public_key)


async def test_a_wrong_card_ball_prize_or_seed_fails_even_when_signed_afresh(world, record):
    def verdict(change):
        forged = copy.deepcopy(record)
        change(forged["header"], forged["wagers"])
        forged["header"]["seal"]["root"] = Tree(map(canonical, forged["wagers"])).root.hex()
        forged["signature"] = world.store.keys.signer.sign(canonical(forged["header"])).hex()
        with pytest.raises(Refusal) as refused:
            verify(Record(**forged), world.store.keys.public_key)
        return refused.value.code

    assert verdict(lambda header, wagers: wagers[0]["cards"].reverse()) == "wrong-wager"
    assert verdict(lambda header, wagers: wagers[0].update(stake_cents=50)) == "wrong-wager"
    assert verdict(lambda header, wagers: header["outcome"]["balls"].reverse()) == "wrong-result"
    assert verdict(lambda header, wagers: header["prizes"].clear()) == "wrong-result"
    assert verdict(lambda header, wagers: header["seal"].update(entropy="ab" * 32)) == "wrong-result"
    assert verdict(lambda header, wagers: header.update(seed="ab" * 64)) == "wrong-seed"


async def test_another_key_is_named(record):
    with pytest.raises(Refusal, match="names key"):
        verify(Record(**record), Ed25519PrivateKey.generate().public_key())
