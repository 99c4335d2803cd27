"""The key file. Whoever holds only the database can read no seed, PIN or control number."""

import itertools
import json
import logging
import os
import secrets
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from fairhall._internal.draws.drbg import keyed
from fairhall._internal.files import drafting, write_private
from fairhall._internal.proof.keyring import KeyChange, Keyring
from fairhall._internal.refusals import Malformed

_SALT_BYTES, _NONCE_BYTES = 16, 12
_BOXES_A_SALT = 1000


def _derive(secret: bytes, use: str) -> bytes:
    return HKDF(SHA256(), 32, salt=None, info=f"fairhall/{use}".encode()).derive(secret)


class Generation:
    """The keys that a rotation replaces."""

    def __init__(self, secret: bytes) -> None:
        self.secret = secret
        self.fingerprint = _derive(secret, "fingerprint").hex()[:32]
        self.signer = Ed25519PrivateKey.from_private_bytes(_derive(secret, "signing"))
        self.public_key = self.signer.public_key()
        self._box_key = HMAC(_derive(secret, "encryption"), SHA256())

    def cipher(self, salt: bytes) -> AESGCM:
        # One AES-GCM key is good for 2**32 random nonces, which years of play would use up.
        return AESGCM(keyed(self._box_key, salt))


class Keys:
    """A secret for each generation of keys, and a key derived from it for each use.

    The hashes of PINs, tokens and control numbers stay with the first, since what was hashed is not kept.
    """

    def __init__(self, first: bytes, *later: bytes) -> None:
        self.held = [Generation(secret) for secret in (first, *later)]
        self.fingerprint, self.pepper = self.held[0].fingerprint, _derive(first, "pepper")
        self.ring = Keyring(self.held[0].public_key)
        self._digest_key = HMAC(_derive(first, "digest"), SHA256())
        self._boxes = itertools.count(1)
        self._use(self.held[0])

    def _use(self, generation: Generation) -> None:
        self._present, self.signer, self.public_key = generation, generation.signer, generation.public_key
        self._salted = self._new_salt()

    def learn(self, newer: "Keys") -> None:
        """Take in any secrets that have been added to the same key file."""
        if newer.continues(self):
            self.held = newer.held

    def continues(self, older: "Keys") -> bool:
        return [one.secret for one in self.held[: len(older.held)]] == [one.secret for one in older.held]

    def follow(self, changes: Sequence[KeyChange]) -> bool:
        """Sign and encrypt with the last key of these, from now on. False if it is not among those held."""
        if len(changes) <= len(self.ring.changes):
            return True
        if len(changes) >= len(self.held) or changes[-1].new != self.held[len(changes)].public_key:
            return False
        self.ring = Keyring(self.held[0].public_key, changes)
        self._use(self.held[len(changes)])
        return True

    def digest(self, use: str, value: str | bytes) -> bytes:
        """A keyed hash, by which a secret can be looked up without being stored."""
        data = value.encode(errors="replace") if isinstance(value, str) else value
        return keyed(self._digest_key, use.encode() + b"\x00" + data)

    def encrypt(self, plain: bytes, place: str) -> bytes:
        """`place` names where the box is kept. Moved anywhere else, it does not open."""
        if next(self._boxes) % _BOXES_A_SALT == 0:
            self._salted = self._new_salt()
        (salt, cipher), nonce = self._salted, os.urandom(_NONCE_BYTES)
        return salt + nonce + cipher.encrypt(nonce, plain, place.encode())

    def decrypt(self, box: bytes, place: str) -> bytes:
        salt, rest = box[:_SALT_BYTES], box[_SALT_BYTES:]
        nonce, sealed = rest[:_NONCE_BYTES], rest[_NONCE_BYTES:]
        # A box does not say which key made it. The newest may be one that another node has just begun to use.
        first, *later = self.held
        for generation in reversed(later):
            with suppress(InvalidTag):
                return generation.cipher(salt).decrypt(nonce, sealed, place.encode())
        return first.cipher(salt).decrypt(nonce, sealed, place.encode())

    def _new_salt(self) -> tuple[bytes, AESGCM]:
        salt = os.urandom(_SALT_BYTES)
        return salt, self._present.cipher(salt)


def create(path: Path) -> None:
    """Make a key file, unless there is one."""
    try:
        write_private(path, json.dumps({"format": 1, "secret": secrets.token_hex(32)}) + "\n")
    except OSError as error:
        raise Malformed("key-file", f"Cannot write the key file {path}: {error.strerror}.") from None


def check_private(path: Path) -> None:
    """systemd grants a credential through an access list, which shows in the mode as the group's."""
    mode = path.stat().st_mode
    if mode & 0o006:
        raise Malformed(
            "key-file", f"The key file is open to every user of this machine. Run: chmod 600 {path}"
        )
    if mode & 0o060 and str(path.parent) != os.environ.get("CREDENTIALS_DIRECTORY"):
        logging.getLogger("fairhall").warning("The key file %s is open to its group.", path)


def load(path: Path) -> Keys:
    try:
        return parse(path.read_bytes(), str(path))
    except OSError as error:
        raise Malformed(
            "key-file",
            f"Cannot read the key file {path}: {error.strerror}. "
            "Name the one that this database was set up with in --key-file.",
        ) from None


def parse(text: bytes | str, name: str) -> Keys:
    """Format 2 adds the `later` secrets, so that a release which would ignore them refuses the file."""
    try:
        stored = json.loads(text)
        found, version = (
            list(map(bytes.fromhex, [stored["secret"], *stored.get("later", ())])),
            stored["format"],
        )
    except (ValueError, KeyError, TypeError):
        raise Malformed("key-file", f"{name} is not a Fairhall key file.") from None
    if version != (2 if found[1:] else 1) or any(len(secret) != 32 for secret in found):
        raise Malformed("key-file", f"The key file {name} is damaged, or is from a newer Fairhall.")
    return Keys(*found)


def add_secret(path: Path) -> None:
    """The file keeps its owner, because root may be doing this for a server that runs as someone else."""
    first, *later = (one.secret.hex() for one in load(path).held)
    stored = {"format": 2, "secret": first, "later": [*later, secrets.token_hex(32)]}
    try:
        before = path.stat()
        with drafting(path.resolve(), replace=True) as file:
            file.write(json.dumps(stored).encode() + b"\n")
            os.fchown(file.fileno(), before.st_uid, before.st_gid)
            os.fchmod(file.fileno(), before.st_mode)
    except OSError as error:
        raise Malformed("key-file", f"Cannot write the key file {path}: {error.strerror}.") from None


def text(path: Path) -> str:
    """A sound key file, spelt the same however it was copied."""
    load(path)
    return json.dumps(json.loads(path.read_bytes()), sort_keys=True) + "\n"
