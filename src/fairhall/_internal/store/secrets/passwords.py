"""PINs and passwords: Argon2id with a key from outside the database, off the event loop."""

import asyncio
import os
import secrets
import sys
import threading
import unicodedata
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from cryptography.exceptions import InvalidKey
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from fairhall._internal.refusals import Malformed, Overloaded
from fairhall._internal.store.secrets.keys import Keys

T = TypeVar("T")

_COST: dict[str, Any] = {"iterations": 2, "memory_cost": 19 * 1024}
_MOST_JUDGED = 72  # zxcvbn refuses more.
_LONGEST_WAIT_SECONDS = 8
"""A hash that has not begun by then is given up, so that its request can still be answered within its time limit."""


def _give_way_to_play() -> None:
    """On Linux each thread has a priority of its own. Elsewhere this would lower the whole node's."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(5)


# Each hash takes 19 MiB and a whole core, so their number is bounded.
_HASHERS = ThreadPoolExecutor(min(4, os.cpu_count() or 1), "argon2", _give_way_to_play)
_PLACES = threading.BoundedSemaphore(1000)


async def hash_secret(keys: Keys, secret: str) -> str:
    argon2 = Argon2id(salt=secrets.token_bytes(16), length=32, lanes=1, secret=keys.pepper, **_COST)
    return await _in_turn(partial(argon2.derive_phc_encoded, _encode(secret)))


async def matches(keys: Keys, secret: str, hashed: str | None) -> bool:
    """With no hash to match, it takes as long to say no, so that timing does not show who exists."""
    if not hashed:
        await hash_secret(keys, secret)
        return False
    try:
        await _in_turn(partial(Argon2id.verify_phc_encoded, _encode(secret), hashed, secret=keys.pepper))
    except InvalidKey:
        return False
    return True


async def require_strong(
    password: str, *own_words: str, noun: str = "password", least_score: int = 3
) -> None:
    """zxcvbn's score of 3 is an estimate of at least a hundred million guesses, and 4 of ten thousand million."""

    def judge() -> None:
        from zxcvbn import zxcvbn  # Its dictionaries take memory, and few nodes ever need them.

        known = ["fairhall", *own_words, *" ".join(own_words).split()]
        found = zxcvbn(password[:_MOST_JUDGED], list(known))
        if found["score"] < least_score:
            sentences = (
                f"That {noun} is too easy to guess.",
                found["feedback"]["warning"],
                "Try four unrelated words.",
            )
            raise Malformed("weak-password", " ".join(filter(None, sentences)))

    await _in_turn(judge)


async def _in_turn(work: Callable[[], T]) -> T:
    if not _PLACES.acquire(blocking=False):
        raise Overloaded("hashes")
    queued = _HASHERS.submit(work)
    queued.add_done_callback(lambda _: _PLACES.release())
    done = asyncio.wrap_future(queued)
    try:
        await asyncio.wait([done], timeout=_LONGEST_WAIT_SECONDS)
        if queued.cancel():
            raise Overloaded("hashes")
        return await done
    finally:
        done.cancel()


def _encode(secret: str) -> bytes:
    """Keyboards differ in how they compose accents."""
    return unicodedata.normalize("NFKC", secret).encode()
