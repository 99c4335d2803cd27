"""What a server does before it answers, and the first administrator of a real installation."""

import hmac

from fairhall.games import GAMES
from fairhall.office import demo
from fairhall.refusals import Forbidden
from fairhall.store.database import Store
from fairhall.venues import logins, staff
from fairhall.venues.logins import Login, StaffSession


async def prepare(store: Store) -> None:
    if store.settings.demo:
        await demo.furnish(store)
    for game in GAMES.values():
        await game.install(store)


def setup_code(store: Store) -> str:
    """Printed where the server was started, so that a stranger who reaches it first cannot take it over."""
    return store.keys.digest("setup", "").hex()[:24]


async def first_administrator(store: Store, code: str, name: str, login: Login, address: str) -> StaffSession:
    if not hmac.compare_digest(code.strip().encode(), setup_code(store).encode()):
        raise Forbidden(
            "wrong-setup-code", "That is not the setup code. It is printed where the server was started."
        )
    await staff.create_first(store, login.username, name, login.password)
    return await logins.sign_in(store, login, address)
