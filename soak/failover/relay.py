"""Pass TCP on to ports on loopback: `python -m soak.failover.relay SOCKET:PORT ...`, until standard input closes.

Each SOCKET is the descriptor of a listening socket that this process has inherited.
"""

import asyncio
import socket
import sys
from contextlib import suppress
from functools import partial

import uvloop

from soak.proxy import HOST


async def _pump(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with suppress(OSError, RuntimeError):  # uvloop raises the second at a write to a closed socket
        while chunk := await source.read(262_144):
            sink.write(chunk)
            await sink.drain()
    sink.close()


async def _join(port: int, caller: asyncio.StreamReader, to_caller: asyncio.StreamWriter) -> None:
    try:
        server, to_server = await asyncio.open_connection(HOST, port)
    except OSError:
        to_caller.close()
        return
    await asyncio.gather(_pump(caller, to_server), _pump(server, to_caller))


async def _serve(routes: list[str]) -> None:
    for route in routes:
        descriptor, port = map(int, route.split(":"))
        await asyncio.start_server(partial(_join, port), sock=socket.socket(fileno=descriptor), backlog=1024)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    uvloop.run(_serve(sys.argv[1:]))
