"""Long loops that let the node answer others meanwhile."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from typing import TypeVar

T = TypeVar("T")

_AT_A_STRETCH = 50


async def paced(items: Iterable[T]) -> AsyncIterator[T]:
    """A thread would serve worse: the event loop waits 5 ms for the interpreter each time that it wakes."""
    for count, item in enumerate(items, 1):
        yield item
        if count % _AT_A_STRETCH == 0:
            await asyncio.sleep(0)
