import io
import os
from hashlib import sha256

import pytest

from fairhall._internal.refusals import Malformed
from fairhall._internal.store.backup import envelope
from fairhall._internal.store.backup.envelope import FRAME_BYTES, Reader, Writer

HEADER_BYTES = 78
FRAMES = [(b"R", b"one"), (b"R", b"two")]


@pytest.fixture(autouse=True)
def cheap_keys(monkeypatch):
    monkeypatch.setattr(envelope, "_COSTS", (8, 1, 1))


def sealed(frames=FRAMES):
    file = io.BytesIO()
    writer = Writer(file, "café")
    for frame in frames:
        writer.write(*frame)
    writer.end()
    return file.getvalue()


def opened(data, passphrase="café"):
    try:
        return list(Reader(io.BytesIO(data), passphrase).frames())
    except Malformed as refusal:
        return refusal.code


def parts(data):
    found, rest = [data[:HEADER_BYTES]], data[HEADER_BYTES:]
    while rest:
        length = 4 + int.from_bytes(rest[:4])
        found.append(rest[:length])
        rest = rest[length:]
    return found


def test_only_the_passphrase_opens_it_however_its_accents_were_typed():
    frames = [(b"R", os.urandom(FRAME_BYTES)), (b"R", bytes(FRAME_BYTES)), (b"R", b"")]
    assert opened(sealed(frames), "cafe\u0301") == frames
    assert opened(sealed(), "cafe") == "wrong-passphrase"


def test_every_changed_byte_and_every_cut_is_refused_and_not_blamed_on_the_passphrase():
    data = sealed()
    changed = [data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :] for at in range(len(data))]
    cut = [data[:at] for at in range(len(data))]
    assert set(map(opened, changed + cut)) == {"not-a-backup", "backup-newer", "backup-damaged"}


def test_frames_cannot_be_moved_dropped_repeated_borrowed_or_followed():
    head, one, two, end = parts(sealed())
    for pieces in (
        [two, one, end],
        [one, end],
        [one, one, two, end],
        [one, parts(sealed())[2], end],
        [one, two, end, b"\n"],
    ):
        assert opened(head + b"".join(pieces)) == "backup-damaged"


@pytest.mark.parametrize(
    "costs", [(2**32 - 1, 1, 1), (8, 2**32 - 1, 1), (2**19, 1, 2**15), (8, 0, 1), (8, 1, 2)]
)
def test_a_header_cannot_ask_for_any_cost_it_likes(costs, monkeypatch):
    data = sealed()
    head = data[:18] + b"".join(cost.to_bytes(4) for cost in costs) + data[30:62]
    monkeypatch.setattr(envelope, "Argon2id", None)
    assert opened(head + sha256(head).digest()[:16] + data[HEADER_BYTES:]) == "backup-damaged"


def test_format_1_still_opens():
    written = (
        "4661697268616c6c206261636b75700a0001000000080000000100000001cb4456ecaf798a4637a0a2ad12219ee76a5f"
        "a2ab27980c7f3c84d26c294abf53ce52bf18ee534e16609c8db8585eed160000001c45ff38cc4e051a1ce0c8555eaf39"
        "33915a0de3e98fdf4bf0d9792a980000001c6733ed4018c89484cf4072dfde530d4d465ac89c525bf443c2444f0e0000"
        "001934128a9721d70a97a9691991956ce7fe9f8e37046983403c70"
    )
    assert opened(bytes.fromhex(written)) == FRAMES
