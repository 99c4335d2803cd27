"""What a node keeps of a connection that has gone."""

import asyncio
import gc
import socket
import struct
import weakref

from tests.support.servers.listening import listening


async def test_a_connection_that_is_reset_after_its_answer_leaves_nothing_in_memory(world):
    async with listening(world) as (port, open_now):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(b"GET /api/v1/public-key HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
        await reader.readuntil(b"-----END PUBLIC KEY-----\n")
        [kept] = map(weakref.ref, open_now)
        writer.get_extra_info("socket").setsockopt(
            socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
        )
        writer.transport.abort()
        async with asyncio.timeout(30):
            while open_now:
                await asyncio.sleep(0.01)
        gc.collect()
        assert kept() is None
