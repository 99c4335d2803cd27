import asyncio

from fairhall._internal.refusals import Refusal
from fairhall._internal.store.batching import Batcher


def recording(batches, spoiler=None):
    async def handle(asks):
        batches.append(list(asks))
        if spoiler in asks:
            raise ValueError("spoiled")
        return [ask.upper() for ask in asks]

    return Batcher(handle, (Refusal,))


async def test_an_ask_that_undoes_its_batch_is_the_only_one_refused():
    batcher = recording([], spoiler="c")
    answers = await asyncio.gather(*map(batcher.submit, "abcde"), return_exceptions=True)
    assert list(map(str, answers)) == ["A", "B", "spoiled", "D", "E"]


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
