import asyncio

from fairhall._internal.games.holdem import views


async def test_screens_share_a_read_of_the_board_but_not_one_that_began_before_they_asked(world):
    async with world.holding("LOCK rule_versions") as holder:
        early = asyncio.gather(views.board(world.store), views.board(world.store))
        await world.until_blocked(1)
        await holder.execute("INSERT INTO game_switches VALUES ('holdem', false)")
        late = asyncio.create_task(views.board(world.store))
        await asyncio.sleep(0)
        await holder.execute("COMMIT")
    first, second = await early
    assert first is second
    assert (first.closed_because, (await late).closed_because) == (None, "No draws are on sale.")
