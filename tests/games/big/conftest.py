import pytest

from tests.support.games.big import EVENING, Hall, Rig, card


@pytest.fixture
async def world(new_world):
    return await new_world(bingo=True, at=EVENING, idle_seconds=3600)


@pytest.fixture
def rig(monkeypatch):
    """The first player's cards are serials 1 to 3, and the second's 4 to 6. Serials 1 and 4 share no number."""
    rig = Rig(monkeypatch)
    rig.cards = [card(1), card(7), card(8), card(4), card(12), card(13)]
    return rig


@pytest.fixture
async def hall(world, rig):
    return await Hall.open(world)
