"""A test's own application, on a real port."""

import asyncio
from contextlib import ExitStack, asynccontextmanager

import uvicorn

from fairhall._internal.app import connections
from fairhall._internal.http import rate_limits
from fairhall._internal.http.sockets import Socket


def app_of(world):
    return world.http._transport.app


@asynccontextmanager
async def listening(world):
    """A real socket in front of the test's own application."""
    config = uvicorn.Config(
        app_of(world),
        port=0,
        http=connections.Connection,
        ws=Socket,
        ws_max_size=rate_limits.MOST_FRAME_BYTES,
        lifespan="off",
        log_config=None,
    )
    server = uvicorn.Server(config)
    server.capture_signals = ExitStack
    serving = asyncio.create_task(server.serve())
    while not server.started:
        await asyncio.sleep(0.01)
    try:
        yield server.servers[0].sockets[0].getsockname()[1], server.server_state.connections
    finally:
        server.should_exit = True
        await serving
