"""The demo's published logins."""

from fairhall._internal.http.access import Address, TheStore
from fairhall._internal.http.routing import api_router
from fairhall._internal.office.setup import demo

router = api_router("Public")


@router.get("/demo")
async def read_demo(_: Address, store: TheStore) -> demo.Demo:
    """The demo's published logins. A real installation answers 404."""
    return demo.directory(store)
