"""Merkle trees with the hashing of RFC 6962 section 2.1."""

from collections.abc import Iterable
from hashlib import sha256


def leaf_hash(leaf: bytes) -> bytes:
    return sha256(b"\x00" + leaf).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


class Tree:
    """Takes leaves one at a time and keeps one hash for each level, so any number can be streamed."""

    def __init__(self, leaves: Iterable[bytes] = ()) -> None:
        self.count = 0
        self._peaks: list[bytes] = []
        for leaf in leaves:
            self.add(leaf)

    def add(self, leaf: bytes) -> None:
        peak = leaf_hash(leaf)
        # Each trailing one bit of the count is a finished subtree as large as the one in hand.
        carries = self.count
        while carries & 1:
            peak = node_hash(self._peaks.pop(), peak)
            carries >>= 1
        self._peaks.append(peak)
        self.count += 1

    @property
    def root(self) -> bytes:
        if not self._peaks:
            return sha256().digest()
        root = self._peaks[-1]
        for peak in reversed(self._peaks[:-1]):
            root = node_hash(peak, root)
        return root
