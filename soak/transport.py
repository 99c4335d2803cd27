"""Plain HTTP/1.1 to one node, over connections that are kept.

httpx's own transport takes more processor time than the nodes do. With a hundred players its delays would be
counted as the nodes' pauses.
"""

import asyncio

import httpx

_Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Transport(httpx.AsyncBaseTransport):
    """There is no limit on connections, so no player waits for another's."""

    def __init__(self) -> None:
        self._idle: list[_Connection] = []

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        try:
            async with asyncio.timeout(request.extensions["timeout"]["read"]):
                reader, writer = await self._connect(request.url)
                try:
                    writer.write(_encode(request))
                    response = await _read_response(reader)
                except BaseException:
                    writer.close()
                    raise
        except (OSError, asyncio.IncompleteReadError) as error:
            raise httpx.TransportError(repr(error)) from error
        self._idle.append((reader, writer))
        return response

    async def aclose(self) -> None:
        while self._idle:
            self._idle.pop()[1].close()

    async def _connect(self, url: httpx.URL) -> _Connection:
        while self._idle:
            reader, writer = self._idle.pop()
            if not (reader.at_eof() or writer.is_closing()):
                return reader, writer
            writer.close()
        return await asyncio.open_connection(url.host, url.port)


def _encode(request: httpx.Request) -> bytes:
    first = b"%s %s HTTP/1.1" % (request.method.encode(), request.url.raw_path)
    return b"\r\n".join([first, *map(b": ".join, request.headers.raw), b"", request.content])


async def _read_response(reader: asyncio.StreamReader) -> httpx.Response:
    first, *lines = (await reader.readuntil(b"\r\n\r\n")).rstrip().decode("latin-1").split("\r\n")
    headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    if "transfer-encoding" in headers:
        raise NotImplementedError("The soak reads only answers that state their length.")
    body = await reader.readexactly(int(headers.get("content-length", 0)))
    return httpx.Response(int(first.split()[1]), headers=headers, stream=httpx.ByteStream(body))
