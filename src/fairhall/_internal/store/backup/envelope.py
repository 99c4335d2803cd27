"""A file of frames, each compressed, encrypted and bound to its place, under a key made from a passphrase."""

import hmac
import secrets
import struct
import unicodedata
import zlib
from collections.abc import Iterator
from hashlib import sha256
from itertools import count
from typing import BinaryIO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from fairhall._internal.refusals import Malformed

MAGIC = b"Fairhall backup\n"
FORMAT = 1
FRAME_BYTES = 2**20

_HEADER = struct.Struct(">16sHIII16s")  # The magic, the format, Argon2id's costs and the salt.
_COSTS = 2**16, 3, 4  # KiB, passes and lanes.
_MOST_COSTS = 2**19, 8, 16  # They are read before anything has been authenticated.
_CHECK_BYTES = 16
_MOST_BOX_BYTES = FRAME_BYTES + 4096
_END = b"E"


class CutShort(Malformed):
    """The file ends before its last frame."""


class Writer:
    def __init__(self, file: BinaryIO, passphrase: str) -> None:
        salt = secrets.token_bytes(16)
        self._header = _HEADER.pack(MAGIC, FORMAT, *_COSTS, salt)
        self._cipher, check = _derive(passphrase, salt, *_COSTS)
        self._file, self._places = file, count()
        file.write(self._header + check + _checksum(self._header + check))

    def write(self, kind: bytes, data: bytes) -> None:
        if len(data) > FRAME_BYTES:
            raise ValueError("A frame is too long to be read back.")
        box = self._cipher.encrypt(
            next(self._places).to_bytes(12), kind + zlib.compress(data, 1), self._header
        )
        self._file.write(len(box).to_bytes(4) + box)

    def end(self) -> None:
        self.write(_END, b"")


class Reader:
    def __init__(self, file: BinaryIO, passphrase: str) -> None:
        self._file, self._header = file, file.read(_HEADER.size)
        if not self._header.startswith(MAGIC):
            raise Malformed("not-a-backup", "This file is not a Fairhall backup.")
        check, checksum = file.read(_CHECK_BYTES), file.read(_CHECK_BYTES)
        if int.from_bytes(self._header[len(MAGIC) :][:2]) > FORMAT:
            raise Malformed("backup-newer", "This backup is from a newer Fairhall, or is damaged.")
        # The checksum is no defence. It only tells a damaged header from a wrong passphrase.
        if checksum != _checksum(self._header + check):
            raise damaged("its header has changed")
        _, _, memory, passes, lanes, salt = _HEADER.unpack(self._header)
        costs = zip((memory, passes, lanes), _MOST_COSTS, strict=True)
        if not all(1 <= cost <= most for cost, most in costs) or memory < 8 * lanes:
            raise damaged("its key would cost more or less to make than any backup's")
        self._cipher, expected = _derive(passphrase, salt, memory, passes, lanes)
        if not hmac.compare_digest(check, expected):
            raise Malformed("wrong-passphrase", "That is not this backup's passphrase.")
        self._start = file.tell()

    def frames(self) -> Iterator[tuple[bytes, bytes]]:
        """Each frame's kind and data, from the first. The file is whole only if this runs to its end."""
        self._file.seek(self._start)
        for place in count():
            kind, data = self._frame(place)
            if kind == _END:
                break
            yield kind, data
        if self._file.read(1):
            raise damaged("something follows its end")

    def _frame(self, place: int) -> tuple[bytes, bytes]:
        changed = damaged(f"it has changed at or after byte {self._file.tell():,}")
        prefix = self._file.read(4)
        if (length := int.from_bytes(prefix)) > _MOST_BOX_BYTES:
            raise changed
        if len(prefix + (box := self._file.read(length))) < 4 + length:
            raise CutShort("backup-damaged", "This backup is damaged: it is cut short.")
        try:
            plain, inflater = (
                self._cipher.decrypt(place.to_bytes(12), box, self._header),
                zlib.decompressobj(),
            )
            data = inflater.decompress(plain[1:], FRAME_BYTES + 1)
        except (InvalidTag, zlib.error):
            raise changed from None
        if not inflater.eof:
            raise changed
        return plain[:1], data


def damaged(how: str) -> Malformed:
    return Malformed("backup-damaged", f"This backup is damaged: {how}.")


def _derive(passphrase: str, salt: bytes, memory: int, passes: int, lanes: int) -> tuple[AESGCM, bytes]:
    # Keyboards differ in how they spell an accented letter.
    typed = unicodedata.normalize("NFC", passphrase).encode(errors="surrogateescape")
    key = Argon2id(
        salt=salt, length=32 + _CHECK_BYTES, iterations=passes, lanes=lanes, memory_cost=memory
    ).derive(typed)
    return AESGCM(key[:32]), key[32:]


def _checksum(data: bytes) -> bytes:
    return sha256(data).digest()[:_CHECK_BYTES]
