"""Merkle trees with the hashing of RFC 6962 section 2.1."""

from collections.abc import Iterable, Sequence
from hashlib import sha256

BRANCH_LEAVES = 1024
"""A power of two, so that each run of this many leaves is a subtree of its own."""


def leaf_hash(leaf: bytes) -> bytes:
    return sha256(b"\x00" + leaf).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


class Tree:
    """Takes leaves one at a time and keeps one hash for each level and each branch, so any number can be streamed."""

    def __init__(self, leaves: Iterable[bytes] = ()) -> None:
        self.count = 0
        self._peaks: list[bytes] = []
        self._branches: list[bytes] = []
        for leaf in leaves:
            self.add(leaf)

    def add(self, leaf: bytes) -> None:
        peak = leaf_hash(leaf)
        # Each trailing one bit of the count is a finished subtree as large as the one in hand.
        size = 1
        while self.count & size:
            peak = node_hash(self._peaks.pop(), peak)
            size *= 2
            if size == BRANCH_LEAVES:
                self._branches.append(peak)
        self._peaks.append(peak)
        self.count += 1

    @property
    def root(self) -> bytes:
        return _join(self._peaks) if self._peaks else sha256().digest()

    @property
    def branches(self) -> list[bytes]:
        """The root of each run of `BRANCH_LEAVES`. With these, a leaf's path needs only its own run."""
        loose = (self.count % BRANCH_LEAVES).bit_count()
        return [*self._branches, _join(self._peaks[-loose:])] if loose else [*self._branches]


def path(hashes: Sequence[bytes], index: int) -> list[bytes]:
    """The audit path of one of these leaves or branches, from the bottom up (section 2.1.1)."""
    beside = []
    while len(hashes) > 1:
        if index ^ 1 < len(hashes):
            beside.append(hashes[index ^ 1])
        hashes, index = _level_above(hashes), index // 2
    return beside


def root_of(hashes: Sequence[bytes]) -> bytes:
    while len(hashes) > 1:
        hashes = _level_above(hashes)
    return hashes[0]


def _level_above(hashes: Sequence[bytes]) -> list[bytes]:
    return [_join(hashes[left : left + 2]) for left in range(0, len(hashes), 2)]


def _join(peaks: Sequence[bytes]) -> bytes:
    root = peaks[-1]
    for peak in reversed(peaks[:-1]):
        root = node_hash(peak, root)
    return root
