"""A test's own application, on a real port."""

import asyncio
from contextlib import asynccontextmanager

import uvicorn

from fairhall._internal.app.connections import Connections
from fairhall._internal.listening import bind, start


def app_of(world):
    return world.http._transport.app


@asynccontextmanager
async def listening(world):
    """A real socket in front of the test's own application."""
    connections = Connections()
    server = uvicorn.Server(connections.config(app_of(world), lifespan="off"))
    listener = bind("127.0.0.1", 0)
    serving = await start(server, [listener])
    while not server.started:
        await asyncio.sleep(0.01)
    try:
        yield listener.getsockname()[1], connections.open
    finally:
        server.should_exit = True
        await serving
