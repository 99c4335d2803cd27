import asyncio

from fairhall._internal.accounts.seats import seats
from fairhall._internal.hall import lobbies
from tests.support.games.big import Hall


async def test_screens_that_share_a_read_see_their_own_hall_and_only_their_own_cards(world, hall):
    other = await Hall.open(world, "summit")
    await hall.start()
    await other.open_sales()
    first, second = [(await seats.identify(world.store, player.token)).account_id for player in hall.players]
    asks = [(hall.id, first), (other.id, None), (hall.id, None), (hall.id, second), (hall.id, first)]
    mine, elsewhere, display, theirs, again = await asyncio.gather(
        *(lobbies.read(world.store, "big", *ask) for ask in asks)
    )
    held = [[card.serial for card in seen.playing.cards] for seen in (mine, display, theirs, again)]
    assert held == [[1, 2, 3], [], [4, 5, 6], [1, 2, 3]]
    assert mine.playing.prizes is theirs.playing.prizes
    assert (elsewhere.playing, elsewhere.selling.id) == (None, other.game_id)
