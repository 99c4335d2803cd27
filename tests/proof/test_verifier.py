import json
from hashlib import sha256

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from fairhall._internal.proof.encoding import read_key, read_record
from fairhall._internal.proof.keyring import Keyring
from fairhall._internal.proof.record import digest
from fairhall._internal.proof.verifier import verify
from fairhall._internal.refusals import Refusal
from tests.support.files import ROOT
from tests.support.games import holdem
from tests.support.games.big import Hall
from tests.support.games.starship import played, some_win
from tests.support.proofs import each_value_changed, signed_afresh

EXAMPLE = ROOT / "docs" / "example"


def verdict(record, key):
    try:
        verify(read_record(json.dumps(record).encode()), key)
    except Refusal as refusal:
        return refusal.code
    return "valid"


async def starship_round(new_world):
    world = await new_world()
    play = await played(world, await world.seat(await world.account()), some_win)
    record = await world.caller().get(f"/rounds/{play.game['id']}/record")
    header = record["header"]
    assert sha256(bytes.fromhex(header["seed"])).hexdigest() == play.game["commitment"]
    assert header["outcome"]["balls"] == play.game["balls"]
    assert [wager["cards"] for wager in record["wagers"]] == [card["numbers"] for card in play.game["cards"]]
    assert sum(prize["prize_cents"] for prize in header["prizes"]) == play.game["won_cents"] > 0
    return world, record


async def big_round(new_world):
    world = await new_world(bingo=True, at=holdem.OPENING)
    hall = await Hall.open(world)
    await hall.start()
    await hall.until_call(45)
    await hall.mark(0)
    await hall.wait(3)
    return world, await world.caller().get(f"/rounds/{hall.game_id}/record")


async def holdem_round(new_world):
    world = await new_world(at=holdem.OPENING)
    await world.catch_up()
    await holdem.buy(await world.staff("anchor-clerk"), hands=5)
    return world, await world.caller().get(f"/rounds/{(await holdem.make_draw(world))['id']}/record")


@pytest.mark.parametrize("play", [starship_round, big_round, holdem_round])
async def test_a_changed_record_fails_even_when_it_is_signed_afresh(new_world, play):
    world, record = await play(new_world)
    key, signer = read_key((await world.http.get("/api/v1/public-key")).content), world.store.keys.signer
    assert verdict(record, key) == "valid"
    assert verdict(record, Keyring(Ed25519PrivateKey.generate().public_key())) == "wrong-key"
    verdicts = [verdict(forged, key) for forged in each_value_changed(record)]
    assert len(verdicts) > 60 and "valid" not in verdicts

    def afresh(change):
        return verdict(signed_afresh(record, signer, change), key)

    assert afresh(lambda header, wagers: wagers[0]["cards"].reverse()) == "wrong-wager"
    assert afresh(lambda header, wagers: wagers[0].update(stake_cents=201)) == "wrong-wager"
    assert afresh(lambda header, wagers: wagers.pop()) == "wrong-seal"
    assert afresh(lambda header, wagers: header["prizes"].pop()) == "wrong-result"
    assert afresh(lambda header, wagers: header["seal"].update(entropy="ab" * 32)) == "wrong-result"
    assert afresh(lambda header, wagers: header.update(seed="ab" * 64)) == "wrong-seed"
    stray = {"stream": "other", "epoch": 1, "number": 1, "previous": None}
    assert afresh(lambda header, wagers: header.update(chain=stray)) == "wrong-chain"
    result = {part: record["header"][part] for part in ("outcome", "prizes", "pools_out")}
    assert {afresh(lambda header, _, r=r: header.update(r)) for r in each_value_changed(result)} == {
        "wrong-result"
    }
    for value in each_value_changed(record["header"]["settings"], [-1, 2**53, 0.5]):
        assert afresh(lambda header, _, changed=value: header.update(settings=changed)) == "malformed-record"
    # Whatever an operator signs gets a verdict, and not a crash.
    for part in ("settings", "claims", "pools_in"):
        for value in each_value_changed(record["header"][part], [None, "x", 0, 9999, []]):
            afresh(lambda header, _, changed={part: value}: header.update(changed))


def test_the_reason_names_the_value_and_what_it_should_be():
    signer = Ed25519PrivateKey.from_private_bytes(bytes(range(32)))
    record = json.loads((EXAMPLE / "record.json").read_text())
    forged = signed_afresh(record, signer, lambda header, _: header["prizes"][0].update(share_cents=149))
    with pytest.raises(
        Refusal, match=r"prizes\[0\].share_cents is 149, where the seed and the rules give 150"
    ):
        verify(read_record(json.dumps(forged).encode()), Keyring(signer.public_key()))


def test_the_worked_example_is_valid_and_is_the_one_that_the_page_describes():
    record = read_record((EXAMPLE / "record.json").read_bytes())
    verify(record, read_key((EXAMPLE / "public-key.pem").read_bytes()))
    header, page = record.header, (ROOT / "docs/reference/records.md").read_text()
    for value in (header.commitment, header.seal.root, digest(header), " ".join(header.outcome["dealt"])):
        assert value in page


def test_a_field_given_twice_is_refused_since_two_readers_might_keep_different_ones():
    text = (
        (EXAMPLE / "record.json")
        .read_text()
        .replace('"stake_cents":600', '"stake_cents":200,"stake_cents":600')
    )
    with pytest.raises(Refusal, match="given twice"):
        read_record(text.encode())


@pytest.mark.parametrize(
    ("name", "prize"), [("bad-beat", "C"), ("jackpot", "jackpot"), ("extra-prize", "bonus")]
)
def test_the_examples_of_rare_prizes_are_valid(name, prize):
    record = read_record((EXAMPLE / f"{name}.json").read_bytes())
    verify(record, read_key((EXAMPLE / "public-key.pem").read_bytes()))
    assert prize in [one["prize"] for one in record.header.prizes]


@pytest.mark.parametrize("junk", [{"wagers": [0] * 100_000}, dict.fromkeys(map(str, range(100_000)))])
def test_a_record_with_a_great_many_faults_is_refused_at_the_first_with_the_limit(junk):
    record = json.loads((EXAMPLE / "record.json").read_text()) | junk
    with pytest.raises(Refusal, match=r"[Aa]t most (5 faults|1,000 fields)") as refused:
        read_record(json.dumps(record).encode())
    assert "wagers.1" not in refused.value.sentence
