"""Let requests that arrive together share one read, or one transaction."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Any, Generic, TypeVar

from fairhall._internal.refusals import Overloaded, Refusal

Ask = TypeVar("Ask")
Answer = TypeVar("Answer")

_MOST_IN_A_BATCH = 200
_MOST_WAITING = 4000


class Batcher(Generic[Ask, Answer]):
    """Nobody waits for company. Whatever arrives during one batch makes up the next.

    `handle` gives an answer or an error for each ask of a batch. An error that it raises is everyone's answer.
    No batch has two asks with the same `subject`. While another batch is waiting, a batch's answers are kept back
    until that one calls `answer_the_last`, or for `keep_back_seconds` at most.
    """

    def __init__(
        self,
        handle: Callable[["Batch[Ask]"], Awaitable[Sequence[Answer | Exception]]],
        *,
        subject: Callable[[Ask], Hashable] | None = None,
        keep_back_seconds: float = 0,
    ) -> None:
        self._handle, self._subject, self._keep_back_seconds = handle, subject, keep_back_seconds
        self._queues: dict[Hashable, list[tuple[Ask, asyncio.Future[Answer]]]] = {}
        self._workers: set[asyncio.Task[None]] = set()  # The event loop alone would let them be collected.

    def submit(self, ask: Ask, *, queue: Hashable = None) -> Awaitable[Answer]:
        """Each queue has batches of its own, and holds up no other."""
        if (waiting := self._queues.get(queue)) is None:
            waiting = self._queues[queue] = []
            self._start_worker(queue)
        elif len(waiting) >= _MOST_WAITING:
            raise Overloaded("batches")
        # Before Python 3.12, `get_running_loop` makes a system call.
        loop = waiting[0][1].get_loop() if waiting else asyncio.get_running_loop()
        reply: asyncio.Future[Answer] = loop.create_future()
        waiting.append((ask, reply))
        return reply

    def _start_worker(self, queue: Hashable) -> None:
        worker = asyncio.create_task(self._work(queue))
        self._workers.add(worker)
        worker.add_done_callback(self._workers.discard)

    async def _work(self, queue: Hashable) -> None:
        """It has the queue to itself until that is empty, or until a batch makes way for another worker."""
        waiting, has_queue = self._queues[queue], True
        unsent: list[tuple[asyncio.Future[Any], object]] = []

        def hand_over() -> None:
            nonlocal has_queue
            has_queue = False
            self._start_worker(queue)

        try:
            while has_queue and waiting:
                asks, replies = zip(*self._take(waiting), strict=True)
                batch = Batch(asks, unsent, hand_over)
                try:
                    unsent = list(zip(replies, await self._handle(batch), strict=True))
                except Exception as error:
                    unsent = [(reply, error) for reply in replies]
                finally:
                    batch.end()
                if self._keep_back_seconds and has_queue and waiting:
                    asyncio.get_running_loop().call_later(self._keep_back_seconds, _send, unsent)
                else:
                    _send(unsent)
        finally:
            if has_queue:
                del self._queues[queue]

    def _take(
        self, waiting: list[tuple[Ask, asyncio.Future[Answer]]]
    ) -> list[tuple[Ask, asyncio.Future[Answer]]]:
        if self._subject is None:
            taken, waiting[:] = waiting[:_MOST_IN_A_BATCH], waiting[_MOST_IN_A_BATCH:]
            return taken
        by_subject: dict[object, tuple[Ask, asyncio.Future[Answer]]] = {}
        left = []
        for one in waiting:
            subject = self._subject(one[0]) or one[1]
            if subject in by_subject or len(by_subject) == _MOST_IN_A_BATCH:
                left.append(one)
            else:
                by_subject[subject] = one
        waiting[:] = left
        return list(by_subject.values())


class Batch(Generic[Ask]):
    def __init__(
        self,
        asks: Sequence[Ask],
        last_answers: list[tuple[asyncio.Future[Any], object]],
        hand_over: Callable[[], None],
    ) -> None:
        self.asks, self._last_answers = asks, last_answers
        self._hand_over: Callable[[], None] | None = hand_over

    def answer_the_last(self) -> None:
        """Send the answers that the batch before this one has kept back."""
        _send(self._last_answers)

    def make_way(self) -> None:
        """Let the next batch begin without waiting for this one. It does nothing once this one has ended."""
        hand_over, self._hand_over = self._hand_over, None
        if hand_over:
            hand_over()

    def end(self) -> None:
        self._hand_over = None
        self.answer_the_last()


def _send(unsent: list[tuple[asyncio.Future[Any], object]]) -> None:
    for reply, answer in unsent:
        if reply.cancelled():
            continue
        if isinstance(answer, Exception):
            reply.set_exception(answer)
        else:
            reply.set_result(answer)
    unsent.clear()


def for_reads(
    read: Callable[[Sequence[Ask]], Awaitable[Sequence[Answer | Refusal]]],
    shared: tuple[type[Exception], ...],
) -> Batcher[Ask, Answer]:
    """If `read` raises an error of a kind in `shared`, that is everyone's answer. After any other, each half is tried
    apart until the ask at fault is alone."""

    async def by_halves(asks: Sequence[Ask]) -> Sequence[Answer | Exception]:
        try:
            return await read(asks)
        except Exception as error:
            if len(asks) == 1 or isinstance(error, shared):
                return [error] * len(asks)
        return [*await by_halves(asks[: len(asks) // 2]), *await by_halves(asks[len(asks) // 2 :])]

    return Batcher(lambda batch: by_halves(list(batch.asks)))
