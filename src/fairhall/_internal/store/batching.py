"""Let requests that arrive together share one read. Writes are batched by the pipeline."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Generic, TypeVar

from fairhall._internal.refusals import Overloaded, Refusal

Ask = TypeVar("Ask")
Answer = TypeVar("Answer")

_MOST = 200
_MOST_WAITING = 4000


class Batcher(Generic[Ask, Answer]):
    """Nobody waits for company. Whatever arrives during one batch makes up the next.

    `handle` gives an answer or a refusal for each ask. If it raises an error of a kind in `shared`, that is everyone's
    answer. After any other, each half is tried apart until the ask at fault is alone.
    """

    def __init__(
        self,
        handle: Callable[[Sequence[Ask]], Awaitable[Sequence[Answer | Refusal]]],
        shared: tuple[type[Exception], ...],
    ) -> None:
        self._handle, self._shared = handle, shared
        self._queues: defaultdict[Hashable, list[tuple[Ask, asyncio.Future[Answer]]]] = defaultdict(list)
        self._workers: dict[Hashable, asyncio.Task[None]] = {}

    def submit(self, ask: Ask, *, queue: Hashable = None) -> Awaitable[Answer]:
        """Each queue has batches of its own, and holds up no other."""
        waiting = self._queues[queue]
        if len(waiting) >= _MOST_WAITING:
            raise Overloaded("batches")
        reply: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        waiting.append((ask, reply))
        if queue not in self._workers:
            self._workers[queue] = asyncio.create_task(self._drain(queue))
        return reply

    async def _drain(self, queue: Hashable) -> None:
        try:
            while batch := self._queues[queue][:_MOST]:
                del self._queues[queue][:_MOST]
                await self._answer(batch)
        finally:
            del self._workers[queue], self._queues[queue]

    async def _answer(self, batch: list[tuple[Ask, asyncio.Future[Answer]]]) -> None:
        answers: Sequence[Answer | Exception]
        try:
            answers = await self._handle([ask for ask, _ in batch])
        except Exception as error:
            if len(batch) > 1 and not isinstance(error, self._shared):
                await self._answer(batch[: len(batch) // 2])
                await self._answer(batch[len(batch) // 2 :])
                return
            answers = [error] * len(batch)
        for (_, reply), answer in zip(batch, answers, strict=True):
            if reply.cancelled():
                continue
            if isinstance(answer, Exception):
                reply.set_exception(answer)
            else:
                reply.set_result(answer)
