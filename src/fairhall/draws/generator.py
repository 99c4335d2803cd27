"""Unbiased numbers and shuffles, fixed by a seed and what they are for."""

from collections.abc import Iterable
from typing import TypeVar

from fairhall.draws.drbg import HmacDrbg

T = TypeVar("T")

BLOCK_BYTES = 128


class Generator:
    """The stream for one purpose. Another label or context gives an unrelated stream."""

    __slots__ = ("_drbg", "_unread")

    def __init__(self, seed: bytes, label: str, *context: bytes | int) -> None:
        parts = [label.encode(), *(p.to_bytes(8) if isinstance(p, int) else p for p in context)]
        # Lengths keep ("ab", "c") apart from ("a", "bc").
        self._drbg = HmacDrbg(seed, personalization=b"".join(len(p).to_bytes(4) + p for p in parts))
        self._unread = b""

    def read(self, size: int) -> bytes:
        while len(self._unread) < size:
            self._unread += self._drbg.generate(BLOCK_BYTES)
        taken, self._unread = self._unread[:size], self._unread[size:]
        return taken

    def below(self, bound: int) -> int:
        """One of 0 to `bound` - 1, each equally likely."""
        if bound < 1:
            raise ValueError("There is nothing to choose from.")
        size = ((bound - 1).bit_length() + 7) // 8
        # Values past the last whole multiple of the bound would favour the low results.
        limit = (1 << 8 * size) // bound * bound
        while (value := int.from_bytes(self.read(size))) >= limit:
            pass
        return value % bound

    def sample(self, items: Iterable[T], count: int) -> list[T]:
        """The first `count` items of a Fisher-Yates shuffle."""
        deck = list(items)
        for place in range(count):
            chosen = place + self.below(len(deck) - place)
            deck[place], deck[chosen] = deck[chosen], deck[place]
        return deck[:count]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        deck = list(items)
        return self.sample(deck, len(deck))
