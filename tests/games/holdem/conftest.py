import pytest

from tests.support.games.holdem import OPENING


@pytest.fixture
async def world(new_world):
    world = await new_world()
    await world.run_to(OPENING)
    return world


@pytest.fixture
async def clerk(world):
    return await world.staff("anchor-clerk")


@pytest.fixture
def kiosk(world):
    return world.terminal("anchor", 1)
