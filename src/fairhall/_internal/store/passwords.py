"""PINs and passwords: Argon2id with a key from outside the database, off the event loop."""

import asyncio
import secrets
import threading
import unicodedata
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from cryptography.exceptions import InvalidKey
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from fairhall._internal.refusals import Overloaded
from fairhall._internal.store.keys import Keys

T = TypeVar("T")

# Each hash takes 19 MiB, so their number is bounded.
_HASHERS = ThreadPoolExecutor(max_workers=4, thread_name_prefix="argon2")
_PLACES = threading.BoundedSemaphore(200)  # A few seconds of work.


async def hash_secret(keys: Keys, secret: str) -> str:
    argon2 = Argon2id(
        salt=secrets.token_bytes(16),
        length=32,
        iterations=2,
        lanes=1,
        memory_cost=19 * 1024,
        secret=keys.pepper,
    )
    return await _in_turn(partial(argon2.derive_phc_encoded, _encode(secret)))


async def matches(keys: Keys, secret: str, hashed: str | None) -> bool:
    """With no hash to match, it takes as long to say no, so that timing does not show who exists."""
    if hashed is None:
        await hash_secret(keys, secret)
        return False
    try:
        await _in_turn(partial(Argon2id.verify_phc_encoded, _encode(secret), hashed, secret=keys.pepper))
    except InvalidKey:
        return False
    return True


async def _in_turn(work: Callable[[], T]) -> T:
    if not _PLACES.acquire(blocking=False):
        raise Overloaded("hashes")
    queued = _HASHERS.submit(work)
    queued.add_done_callback(lambda _: _PLACES.release())
    return await asyncio.wrap_future(queued)


def _encode(secret: str) -> bytes:
    """Keyboards differ in how they compose accents."""
    return unicodedata.normalize("NFKC", secret).encode()
