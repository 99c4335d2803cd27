import asyncio

from fairhall._internal.refusals import Refusal
from fairhall._internal.store.batching import Batcher, Spoiled


def recording(batches, spoiler=None):
    async def handle(asks):
        batches.append(list(asks))
        if spoiler in asks:
            raise Spoiled("spoiled", "")
        return [ask.upper() for ask in asks]

    return Batcher(handle, (Refusal,))


async def test_an_owners_asks_go_in_separate_batches_in_their_order():
    batcher = recording(batches := [])
    asks = ["a1", "a2", "b1", "a3", "b2"]
    answers = await asyncio.gather(*(batcher.submit(ask, owner=ask[0]) for ask in asks))
    assert (answers, batches) == ([ask.upper() for ask in asks], [["a1", "b1"], ["a2", "b2"], ["a3"]])


async def test_an_ask_that_undoes_its_batch_is_the_only_one_refused():
    batcher = recording([], spoiler="c")
    answers = await asyncio.gather(*map(batcher.submit, "abcde"), return_exceptions=True)
    assert [getattr(answer, "code", answer) for answer in answers] == ["A", "B", "spoiled", "D", "E"]


async def test_a_queue_that_is_held_up_holds_up_no_other():
    released = asyncio.Event()

    async def handle(asks):
        if asks == ["slow"]:
            await released.wait()
        return asks

    batcher = Batcher(handle, ())
    slow = batcher.submit("slow", queue=1)
    assert (await batcher.submit("quick", queue=2), slow.done()) == ("quick", False)
    released.set()
    assert await slow == "slow"
