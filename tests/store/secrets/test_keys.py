import pytest
from cryptography.exceptions import InvalidTag

from fairhall._internal.store.secrets import keys, passwords
from fairhall._internal.store.secrets.keys import Keys

OURS, THEIRS = Keys(bytes(32)), Keys(b"\1" * 32)


def test_a_box_opens_only_with_its_key_in_its_place():
    box = OURS.encrypt(b"a seed", "here")
    assert OURS.decrypt(box, "here") == b"a seed"
    assert box != OURS.encrypt(b"a seed", "here")
    for holder, place in ((OURS, "there"), (THEIRS, "here")):
        with pytest.raises(InvalidTag):
            holder.decrypt(box, place)


def test_a_key_file_is_private_and_never_overwritten(tmp_path):
    path = tmp_path / "keys.json"
    keys.create(path)
    first = keys.load(path).fingerprint
    keys.create(path)
    assert keys.load(path).fingerprint == first
    assert (path.stat().st_mode & 0o777, list(tmp_path.iterdir())) == (0o600, [path])


async def test_a_pin_hash_is_useless_without_the_key_file():
    hashed = await passwords.hash_secret(OURS, "caf\u00e9")
    assert hashed.startswith("$argon2id$")
    assert await passwords.matches(OURS, "cafe\u0301", hashed)
    assert not await passwords.matches(OURS, "cafe", hashed)
    assert not await passwords.matches(THEIRS, "caf\u00e9", hashed)
