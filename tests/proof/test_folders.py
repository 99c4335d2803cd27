"""Finding records, and reading a large one a few wagers at a time."""

import json
import tracemalloc
from io import BytesIO
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from fairhall import Refusal
from fairhall._internal.proof import encoding, folders, streaming
from fairhall._internal.proof.beacon import QUICKNET
from fairhall._internal.proof.keyring import Keyring
from fairhall._internal.proof.listing import Files
from fairhall._internal.proof.record import Signed, canonical
from fairhall._internal.witness import examining
from tests.support.files import ROOT

EXAMPLE = ROOT / "docs" / "example"
KEY = encoding.read_key((EXAMPLE / "public-key.pem").read_bytes())
RECORD = encoding.read_record((EXAMPLE / "record.json").read_bytes())
SIGNED = Signed(header=RECORD.header, signature=RECORD.signature)
TEXT = b"".join(encoding.write_record(SIGNED, RECORD.wagers))


@pytest.fixture(params=[1, 7, 64, 100_000])
def codes(request, tmp_path, monkeypatch):
    """Every record counts as large, and the window ends in each kind of place."""
    monkeypatch.setattr(folders, "_READ_WHOLE_BYTES", 0)
    monkeypatch.setattr(streaming, "_PIECE_BYTES", request.param)

    def check(text):
        (tmp_path / "record.json").write_bytes(text)
        return [fault.code for fault in folders.check(Files([tmp_path]), KEY, False).faults]

    return check


def test_a_large_record_is_never_read_whole(codes, monkeypatch):
    monkeypatch.delattr(encoding, "read_record")
    assert codes(TEXT) == []


def test_the_verdict_is_the_same_as_for_a_record_that_is_read_whole(codes):
    for text, expected in {
        json.dumps(json.loads(TEXT), indent=1).encode(): [],
        TEXT.replace(b"\n", b"\r\n"): [],
        TEXT + b"\n": [],
        json.dumps(dict(reversed(json.loads(TEXT).items()))).encode(): [],
        TEXT.decode().encode("utf-16"): [],
        TEXT.decode().encode("utf-8-sig"): [],
        TEXT.replace(b"Qc", b"\xff"): ["not-json"],
        TEXT.replace(b"\n]}", b'\n],"more":12345}'): ["malformed-record"],
        TEXT.replace(b"\n]}", b',{"a":{"b":"},"},"c":1}]}'): ["wrong-seal"],
        TEXT.replace(b'"format":1', b'"format":3'): ["newer-format"],
        canonical(SIGNED.model_dump()): ["malformed-record"],
        canonical(SIGNED.model_dump() | {"wagers": {}}): ["malformed-record"],
        b"[1, 2]": ["malformed-record"],
        TEXT + b"{}\n": ["not-json"],
        TEXT.replace(b"}\n]}", b"\n}\n]}") + b"{}\n": ["not-json"],
        TEXT.removesuffix(b"]}\n"): ["not-json"],
        TEXT.removesuffix(b"\n]}\n"): ["not-json"],
        TEXT.replace(b"\n]}", b",\n]}"): ["not-json"],
        TEXT.replace(b"[\n", b"[\n,\n"): ["not-json"],
        TEXT.replace(b"\n]}", b",\n7\n]}"): ["malformed-record"],
        TEXT.replace(b"\n]}", b",\n{}\n]}"): ["wrong-seal"],
        TEXT.replace(b'"serial":1,', b'"serial":2,"serial":1,'): ["malformed"],
        TEXT.replace(b"\n]}", b'\n],"wagers":[\n]}'): ["malformed"],
    }.items():
        assert codes(text) == expected, text[-60:]


MANY = b"{}," * 400_000 + b"{}"
UNSIGNED = canonical(SIGNED.model_dump() | {"signature": "00" * 64})[1:-1]


@pytest.mark.parametrize(
    ("parts", "code"),
    [
        ([b"{", UNSIGNED, b',"wagers":[', MANY, b"]}"], "wrong-signature"),
        ([b'{"wagers":[', MANY, b"],", UNSIGNED, b"}"], "wrong-signature"),
        ([b'{"wagers":[', MANY, b"]}"], "malformed-record"),
        ([TEXT.removesuffix(b"\n]}\n"), b",", MANY, b"]}"], "wrong-seal"),
        ([TEXT.removesuffix(b"\n]}\n"), b',{"cards":[', MANY, b"]}]}"], "too-large"),
        ([b"{", UNSIGNED.replace(b'"claims":[', b'"claims":[' + MANY), b',"wagers":[\n]}'], "too-large"),
        ([b"[", MANY, b"]"], "too-large"),
    ],
)
def test_a_mass_of_objects_that_nobody_signed_is_refused_in_flat_memory(tmp_path, monkeypatch, parts, code):
    """Read whole, each of these takes over 25 MB."""
    monkeypatch.setattr(streaming, "_MOST_UNSIGNED", 1 << 16)
    (file := tmp_path / "record.json").write_bytes(b"".join(parts))
    journal = SimpleNamespace(signer=Ed25519PrivateKey.generate())
    tracemalloc.start()
    try:
        found = folders.check([file], KEY, False)
        seen = examining.replay(SimpleNamespace(journal=journal, operator=KEY, beacon=QUICKNET), file)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert [fault.code for fault in found.faults] == [code]
    assert (seen and seen.fault.code) == (code if parts[0].startswith(TEXT[:-5]) else None)
    assert peak < 10e6


def test_a_long_header_is_read_once_its_signature_is_seen_to_be_good():
    signer = Ed25519PrivateKey.generate()
    header = RECORD.header.model_copy(update={"claims": [{"call": 1, "card": 2, "marked": [3]}] * 50_000})
    signed = Signed(header=header, signature=signer.sign(canonical(header.model_dump())).hex())
    text = BytesIO(b"".join(encoding.write_record(signed, RECORD.wagers)))
    reading = streaming.Reading(text, Keyring(signer.public_key()))
    assert (reading.signed.header, list(reading.wagers())) == (header, RECORD.wagers)
    with pytest.raises(Refusal, match="No part of a record"):
        streaming.Reading(text, KEY)


def test_each_file_is_listed_once_and_in_order(tmp_path):
    for name in ("b/2.json", "b/1.JSON", "b/._1.json", "b/notes.txt", "a.json", "z.record"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    files = Files([tmp_path / "z.record", tmp_path, tmp_path / "b"])
    assert [str(file.relative_to(tmp_path)) for file in files] == [
        "z.record",
        "a.json",
        "b/1.JSON",
        "b/2.json",
    ]
