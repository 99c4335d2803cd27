from tests.games.big.conftest import hall, rig, world  # noqa: F401 (A hall is tested with BIG Bingo in it.)
