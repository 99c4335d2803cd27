"""The passphrase of automatic backups. The server can lock a set with it, and can never open an older one.

Each set has a random secret, which is encrypted to a public key. The private key is kept only under the passphrase.
"""

import io
import secrets

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from pydantic import BaseModel, ConfigDict, Field

from fairhall._internal.store.backup.envelope import Reader, Writer, damaged
from fairhall._internal.store.secrets import passwords

_SUITE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)
_INFO = b"fairhall/backup-set"
_PRIVATE_KEY = b"P"
_HEX = ConfigDict(ser_json_bytes="hex", val_json_bytes="hex", frozen=True)


class KeyPair(BaseModel):
    model_config = _HEX

    public: bytes
    private_box: bytes = Field(repr=False)


class Secret(BaseModel):
    """A set's secret as it is stored. With no `private_box`, no passphrase had been chosen, and it is in the clear."""

    model_config = _HEX

    secret: bytes = Field(repr=False)
    private_box: bytes | None = Field(repr=False)


async def require_strong(passphrase: str) -> None:
    """A backup can be guessed at without limit, so it needs more than a password does."""
    await passwords.require_strong(passphrase, "backup", noun="passphrase", least_score=4)


def make_pair(passphrase: str) -> KeyPair:
    private, box = X25519PrivateKey.generate(), io.BytesIO()
    writer = Writer(box, passphrase)
    writer.write(_PRIVATE_KEY, private.private_bytes_raw())
    writer.end()
    return KeyPair(public=private.public_key().public_bytes_raw(), private_box=box.getvalue())


def new_secret(pair: KeyPair | None) -> tuple[str, Secret]:
    """The secret, and the form in which to store it."""
    secret = secrets.token_bytes(32)
    if pair is None:
        return secret.hex(), Secret(secret=secret, private_box=None)
    box = _SUITE.encrypt(secret, X25519PublicKey.from_public_bytes(pair.public), info=_INFO)
    return secret.hex(), Secret(secret=box, private_box=pair.private_box)


def open_secret(box: bytes, private_box: bytes, passphrase: str) -> str:
    private = b"".join(data for _, data in Reader(io.BytesIO(private_box), passphrase).frames())
    try:
        return _SUITE.decrypt(box, X25519PrivateKey.from_private_bytes(private), info=_INFO).hex()
    except (InvalidTag, ValueError):
        raise damaged("its secret has changed") from None
