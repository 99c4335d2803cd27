"""Which unwitnessed rounds a verifier fails. The browser's verifier is given the same cases."""

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from fairhall._internal.proof import removals
from fairhall._internal.proof.keyring import KeyChange, Keyring
from fairhall._internal.proof.record import Chain, key_id, seconds
from fairhall._internal.proof.removals import Lapses, Removal
from tests.proof.test_runs import FIRST


def minute(number):
    return f"2026-06-02T03:{number:02}:00.000000Z"


OLD, NEW, STRANGER = (Ed25519PrivateKey.generate() for _ in range(3))
RING = Keyring(OLD.public_key(), [KeyChange.make(OLD, NEW, seconds(minute(20)))])


def sealed(format_, number, at, stream="holdem", epoch=1, status="finished"):
    chain = Chain(stream=stream, epoch=epoch, number=number, previous=None)
    seal = FIRST.seal.model_copy(update={"sealed_at": minute(at)})
    return FIRST.model_copy(update={"format": format_, "chain": chain, "seal": seal, "status": status})


def removal(at, signed_at=None, key=NEW, signer=None):
    times = {"at": minute(at), "signed_at": minute(signed_at or at)}
    made = Removal(**times, key_id=key_id(key.public_key()), witness_key_id="ab" * 8)
    return removals.write(made.signed(signer or key))


PAIR = [sealed(2, 1, 10), sealed(1, 2, 12)]
CASES = {
    "never witnessed": ([sealed(1, 1, 10), sealed(1, 2, 11)], [], True),
    "before the witness": ([sealed(1, 1, 10), sealed(2, 2, 11)], [], True),
    "after the witness": (PAIR, [], False),
    "after a removal": (PAIR, [removal(11)], True),
    "a removal in the same instant": ([sealed(2, 1, 10), sealed(1, 2, 10)], [removal(10)], True),
    "a removal that came later": (PAIR, [removal(13)], False),
    "a removal of an earlier witness": (PAIR, [removal(9)], False),
    "gone twice and removed once": ([*PAIR, sealed(2, 3, 13), sealed(1, 4, 14)], [removal(11)], False),
    "signed for afterwards": (PAIR, [removal(11, 50)], True),
    "signed in advance": (PAIR, [removal(11, 5)], False),
    "by the key of the time": (PAIR, [removal(11, key=OLD)], True),
    "by a key that had been replaced": (PAIR, [removal(11, 50, key=OLD)], False),
    "by a stranger": (PAIR, [removal(11, key=STRANGER)], False),
    "in the operator's name": (PAIR, [removal(11, signer=STRANGER)], False),
    "cut short": (PAIR, [removal(11)[:150] + "\n-----END"], False),
    "across a gap": ([sealed(2, 1, 10), sealed(1, 9, 12)], [], False),
    "in another hall": ([sealed(2, 1, 10), sealed(1, 1, 12, stream="big:2")], [], False),
    "backdated": ([sealed(2, 1, 10), sealed(1, 2, 5)], [], False),
    "backdated in a new epoch": ([sealed(2, 5, 10), sealed(1, 2, 5, epoch=2)], [], False),
    "void, with no result to choose": ([sealed(2, 5, 10), sealed(1, 2, 5, epoch=2, status="void")], [], True),
}


@pytest.mark.parametrize(("headers", "pems", "passes"), CASES.values(), ids=CASES)
def test_a_round_goes_without_its_witness_only_after_a_signed_removal(headers, pems, passes):
    lapses = Lapses(removals.read(map(str.encode, pems), RING))
    for header in reversed(headers):
        lapses.add(header)
    assert len(list(lapses.sentences())) == (0 if passes else 1)
