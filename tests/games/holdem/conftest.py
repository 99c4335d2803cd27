import pytest


@pytest.fixture
def world(world_at_opening):
    return world_at_opening


@pytest.fixture
async def clerk(world):
    return await world.staff("anchor-clerk")


@pytest.fixture
def kiosk(world):
    return world.terminal("anchor", 1)
