"""Let requests that arrive together share one transaction."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

from fairhall.refusals import Overloaded, Refusal

Ask = TypeVar("Ask")
Answer = TypeVar("Answer")

_MOST = 200
_MOST_WAITING = 4000


class Batcher(Generic[Ask, Answer]):
    """Nobody waits for company. Whatever arrives during one batch makes up the next."""

    def __init__(self, handle: Callable[[Sequence[Ask]], Awaitable[Sequence[Answer | Refusal]]]) -> None:
        self._handle = handle
        self._waiting: list[tuple[Ask, asyncio.Future[Answer | Refusal]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def submit(self, ask: Ask) -> Answer:
        if len(self._waiting) >= _MOST_WAITING:
            raise Overloaded("batches")
        reply: asyncio.Future[Answer | Refusal] = asyncio.get_running_loop().create_future()
        self._waiting.append((ask, reply))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._drain())
        answer = await asyncio.shield(reply)
        if isinstance(answer, Refusal):
            raise answer
        return answer

    async def _drain(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:_MOST], self._waiting[_MOST:]
            try:
                answers = await self._handle([ask for ask, _ in batch])
            except Exception as error:
                for _, reply in batch:
                    reply.set_exception(error)
            else:
                for (_, reply), answer in zip(batch, answers, strict=True):
                    reply.set_result(answer)
