"""`fairhall witness`, as a process of its own."""

import re
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from fairhall._internal.proof import encoding
from fairhall._internal.proof.beacon import QUICKNET
from fairhall._internal.proof.keyring import Keyring
from fairhall._internal.proof.witnessing import Sealed, SealRequest, Statement
from fairhall._internal.witness.stand_in import StandIn
from tests.support.servers.server import FAIRHALL, refusal_line, run

OPERATOR = Ed25519PrivateKey.generate()


def request(root, signer=OPERATOR, beacon=QUICKNET):
    parts = {"round": 9, "stream": "holdem", "epoch": 1, "number": 4, "count": 3}
    return SealRequest.make(
        Sealed(**parts, commitment="aa" * 32, settings_sha256="bb" * 32, root=f"{root:064x}"), beacon, signer
    )


@pytest.fixture
def flags(tmp_path):
    (tmp_path / "operator.pem").write_text(encoding.write_key(Keyring(OPERATOR.public_key())))
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        watched = f"http://127.0.0.1:{silent.getsockname()[1]}"
        yield [
            "--data-dir",
            tmp_path / "witness",
            "--port",
            "0",
            "--watch",
            watched,
            "--key",
            tmp_path / "operator.pem",
        ]


@pytest.fixture
def start(flags):
    started = []

    def one():
        started.append(subprocess.Popen([*FAIRHALL, "witness", *flags], stderr=subprocess.PIPE, text=True))
        url = re.search(r"ready at (\S+)", started[-1].stderr.readline())[1]
        return started[-1], httpx.Client(base_url=url, trust_env=False, timeout=30)

    yield one
    for process in started:
        process.kill()
        process.communicate()


def test_one_seal_is_signed_ever_across_two_processes_and_a_kill(start, tmp_path):
    (first, one), (second, other) = start(), start()
    before = time.time()
    with ThreadPoolExecutor(8) as pool:
        answers = list(
            pool.map(
                lambda root: (one, other)[root % 2].post("/seals", json=request(root).model_dump()), range(8)
            )
        )
    first.kill()
    second.kill()
    assert sorted(answer.status_code for answer in answers) == [200] + [409] * 7
    [(root, signed)] = [(root, answer) for root, answer in enumerate(answers) if answer.is_success]
    said = Statement(**signed.json())
    said.check(
        request(root).seal,
        encoding.read_key((tmp_path / "witness/public-key.pem").read_bytes()).trusted,
        QUICKNET,
    )
    assert before + 2 <= QUICKNET.due_at(said.beacon_round) <= time.time() + 2 + QUICKNET.period

    process, http = start()
    assert (
        http.post("/seals", json=request(root, beacon=StandIn(b"a key").beacon).model_dump()).json()["code"]
        == "other-beacon"
    )
    assert http.post("/seals", json=request(root).model_dump()).json() == signed.json()
    assert http.post("/seals", json=request(99).model_dump()).json()["code"] == "sealed-twice"
    stranger = request(1, Ed25519PrivateKey.generate()).model_dump()
    for body, code in ((stranger, "wrong-key"), ({"seal": 1}, "malformed"), (["x" * 5000], "too-large")):
        assert http.post("/seals", json=body).json()["code"] == code
    found = http.get("/status").json()
    assert (found["rounds"], [(f["code"], f["stream"], f["number"]) for f in found["faults"]]) == (
        1,
        [("sealed-twice", "holdem", 4)],
    )
    assert (
        'fairhall_witness_fault{code="sealed-twice",epoch="1",number="4",stream="holdem"} 1'
        in http.get("/metrics").text
    )
    assert "Number 4 of holdem was sent to be sealed again" in http.get("/?from=&to=2026-06-01").text
    assert http.get("/?from=soon").status_code == 422
    for number in ("9" * 5000, "-1", "one"):
        assert http.get(f"/records/holdem/{number}").json()["code"] == "malformed"
    assert http.get(f"/records/holdem/{2**70}").json() == {"items": []}
    process.terminate()
    assert process.wait(30) == 0


def test_a_witness_that_has_lost_its_file_does_not_start_afresh_unnoticed(flags, tmp_path):
    (tmp_path / "witness").mkdir()
    (tmp_path / "witness/public-key.pem").write_text("the key that people were given")
    assert "Use a new folder" in refusal_line(run("witness", *flags))
