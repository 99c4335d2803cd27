"""The least that a broadcast can be on the same server library: one frame, sent to each socket in turn."""

import asyncio
import json
import socket
import sys
import time
from typing import Any

import uvicorn

sockets: list[Any] = []


async def broadcast() -> None:
    while True:
        due = time.time() + 0.5
        await asyncio.sleep(0.5)
        frame = json.dumps({"due": due, "sockets": len(sockets), "padding": "x" * 70})
        for send in list(sockets):
            await send({"type": "websocket.send", "text": frame})


async def app(scope: Any, receive: Any, send: Any) -> None:
    await receive()
    if scope["type"] == "lifespan":
        await send({"type": "lifespan.startup.complete"})
        work = asyncio.create_task(broadcast())
        await receive()
        work.cancel()
        return
    await send({"type": "websocket.accept"})
    await receive()
    await send({"type": "websocket.send", "text": "ready"})
    sockets.append(send)
    await receive()
    sockets.remove(send)


listener = socket.create_server(("127.0.0.1", 0), backlog=2048)
sys.stdout.write(f"http://127.0.0.1:{listener.getsockname()[1]}\n")
sys.stdout.flush()
uvicorn.Server(uvicorn.Config(app, log_level="critical", ws_per_message_deflate=False)).run([listener])
