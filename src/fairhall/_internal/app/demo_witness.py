"""A witness and a stand-in relay inside the demo's own process. They show how it works, and prove nothing."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing

from fairhall._internal import listening
from fairhall._internal.rounds.witness_settings import WitnessSettings
from fairhall._internal.store.database import Store
from fairhall._internal.witness import service
from fairhall._internal.witness.journal import Journal
from fairhall._internal.witness.signing import Witness
from fairhall._internal.witness.stand_in import StandIn


@asynccontextmanager
async def running(store: Store, server_url: str) -> AsyncIterator[WitnessSettings | None]:
    """They also run for a demo that once had them: its witness stays until it is removed, and a round may wait."""
    settings, folder = store.settings, store.settings.folder / "demo-witness"
    if not (settings.demo_witness or (settings.demo and folder.exists() and not settings.witness_url)):
        yield None
        return
    async with AsyncExitStack() as stack:
        journal, relay = (
            stack.enter_context(closing(Journal(folder))),
            StandIn.kept_in(folder / "stand-in-relay"),
        )
        apps = (
            service.application(Witness(journal, store.keys.ring, relay.beacon), server_url),
            relay.application(),
        )
        url, relay_url = [
            await stack.enter_async_context(listening.serving(app, listening.bind("127.0.0.1", 0)))
            for app in apps
        ]
        yield WitnessSettings(
            is_on=settings.demo_witness,
            url=url,
            key=journal.signer.public_key(),
            relay_urls=(relay_url,),
            beacon=relay.beacon,
        )
