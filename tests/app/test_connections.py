"""What a node keeps of a connection that has gone."""

import asyncio
import gc
import socket
import struct
import weakref

from tests.support.servers.listening import listening


async def test_connections_that_are_reset_after_their_answers_do_not_pile_up_in_memory(world):
    gone = weakref.WeakSet()
    async with listening(world) as (port, open_now), asyncio.timeout(30):
        for _ in range(10):
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(b"GET /api/v1/public-key HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
            await reader.readuntil(b"-----END PUBLIC KEY-----\n")
            gone.update(open_now)
            writer.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
            )
            writer.transport.abort()
            while open_now:
                await asyncio.sleep(0.01)
        gc.collect()
        # The timer that all requests share for their deadlines keeps the context of the one that set it.
        assert len(gone) <= 1
