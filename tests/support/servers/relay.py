"""A loopback relay in front of the test's database, which can fall silent or go away."""

import asyncio
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit


class Relay:
    def __init__(self, url):
        self._port, self._writers = urlsplit(url).port, []
        self.url, self.state = url, "open"

    async def carry(self, reader, writer):
        if self.state == "gone":
            return writer.close()
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
        self._writers += [writer, far_writer]
        await asyncio.gather(self._copy(reader, far_writer), self._copy(far_reader, writer))
        return None

    def cut(self):
        self.state = "gone"
        for writer in self._writers:
            writer.close()

    async def _copy(self, reader, writer):
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                if self.state != "silent":
                    writer.write(data)
        writer.close()


@asynccontextmanager
async def relayed(url):
    relay = Relay(url)
    async with await asyncio.start_server(relay.carry, "127.0.0.1", 0) as server:
        relay.url = url.replace(f":{urlsplit(url).port}/", f":{server.sockets[0].getsockname()[1]}/")
        try:
            yield relay
        finally:
            relay.cut()
