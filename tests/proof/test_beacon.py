import json

import pytest

from fairhall import Refusal, verify
from fairhall._internal.proof.beacon import QUICKNET, randomness, read_info
from fairhall._internal.witness.stand_in import StandIn
from tests.support.files import ROOT, outside

EXAMPLE = ROOT / "docs" / "example-witnessed"
QUICKNET_V2 = {
    "public_key": QUICKNET.public_key,
    "period": 3,
    "genesis_time": 1692803367,
    "genesis_seed": "f477d5c89f21a17c863a7f937c6a6d15859414d2be09cd448d4279af331c5d3e",
    "chain_hash": QUICKNET.chain_hash,
    "scheme": "bls-unchained-g1-rfc9380",
    "beacon_id": "quicknet",
}


def test_quicknets_info_is_read_in_version_2_of_drands_api():
    assert read_info(json.dumps(QUICKNET_V2).encode()) == QUICKNET


def test_quicknets_real_rounds_pass_under_their_own_numbers_and_no_others():
    real = json.loads(outside("drand_quicknet.json").read_text())
    assert read_info(json.dumps(real["info"]).encode()) == QUICKNET
    for one in real["rounds"]:
        signature = bytes.fromhex(one["signature"])
        numbers = {one["round"] + 1, *(other["round"] for other in real["rounds"])}
        assert [number for number in numbers if QUICKNET.has_signed(number, signature)] == [one["round"]]
        assert randomness(signature).hex() == one["randomness"]


def test_what_is_not_a_point_or_is_the_identity_signs_nothing():
    relay = StandIn(b"a key")
    good = relay.sign(7)
    assert relay.beacon.has_signed(7, good)
    for bad in (
        b"",
        good[:-1],
        good + b"\0",
        bytes(48),
        b"\xc0" + bytes(47),
        bytes([good[0] ^ 0x20]) + good[1:],
    ):
        assert not relay.beacon.has_signed(7, bad)


@pytest.mark.parametrize(("after", "number"), [(-50, 1), (0, 1), (0.1, 2), (3, 2), (3.1, 3)])
def test_the_first_round_that_is_due_from_a_time(after, number):
    assert QUICKNET.first_due_from(QUICKNET.genesis_time + after) == number


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"schemeID": "pedersen-bls-chained"}, "schemeID"),
        ({"public_key": "c0" + "00" * 95}, "not a key"),
        ({"public_key": "ab" * 96}, "not a key"),
        ({"period": 0}, "period"),
        ({"hash": "../other"}, "hash"),
        ({"hash": QUICKNET.chain_hash}, "its hash is not"),
        ({"public_key": QUICKNET.public_key}, "its hash is not"),
        ({"period": 4}, "its hash is not"),
    ],
)
def test_the_info_of_another_kind_of_chain_is_refused_by_its_cause(change, cause):
    with pytest.raises(Refusal, match=cause):
        read_info(json.dumps(StandIn(b"a key").info | change).encode())


def test_the_worked_example_checks_out_and_is_as_the_docs_give_it():
    key, witness, info = (
        (EXAMPLE / name).read_text() for name in ("public-key.pem", "witness-key.pem", "beacon.info")
    )
    text = (EXAMPLE / "record.json").read_text()
    found = verify.check_record(
        text, public_key=key, witness_key=witness, beacon_info=info, require_witness=True
    )
    seal, docs = json.loads(text)["header"]["seal"], (ROOT / "docs/reference/records.md").read_text()
    assert found.beacon_round == seal["beacon"]["round"]
    assert all(
        value in docs for value in (seal["entropy"], seal["beacon"]["signature"], str(found.beacon_round))
    )
    for lacking, code in (
        ({"beacon_info": info}, "witness-key-needed"),
        ({"witness_key": witness}, "unknown-beacon"),
    ):
        with pytest.raises(Refusal) as refused:
            verify.check_record(text, public_key=key, **lacking)
        assert refused.value.code == code
