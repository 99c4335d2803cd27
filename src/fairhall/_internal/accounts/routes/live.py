"""The WebSocket of live events. docs/api.md describes its frames."""

import asyncio
import random
from contextlib import aclosing, suppress
from itertools import chain, repeat
from typing import Annotated

from fastapi import WebSocket, WebSocketDisconnect
from pydantic import Field, ValidationError

from fairhall._internal import registry
from fairhall._internal.accounts.callers import Caller, identify
from fairhall._internal.accounts.seats import Seat
from fairhall._internal.http.access import TheStore
from fairhall._internal.http.event_hub import Hub
from fairhall._internal.http.fields import Body
from fairhall._internal.http.routing import api_router
from fairhall._internal.refusals import Malformed, Overloaded, Refusal
from fairhall._internal.store import events
from fairhall._internal.store.database import Store
from fairhall._internal.store.faults import OUTAGES
from fairhall._internal.venues.devices import Device

HEARTBEAT_SECONDS = 10

_REFUSED, _TRY_AGAIN = 1008, 1013

router = api_router("Live events")


class Hello(Body):
    """The token comes in a frame, because a URL would carry it into logs."""

    token: str | None = Field(None, repr=False)
    after: dict[str, Annotated[int, Field(ge=0, lt=2**63)]] = Field(default_factory=dict, max_length=20)
    games: list[str] = Field(default_factory=list, max_length=20)
    """Games whose public streams to follow as well."""


@router.websocket("/live")
async def live(socket: WebSocket, store: TheStore) -> None:
    await socket.accept()
    with suppress(WebSocketDisconnect, RuntimeError):  # The screen has gone.
        try:
            await _serve(socket, store, await _hello(socket))
        except Refusal as refusal:
            await socket.send_json({"kind": "refused", "code": refusal.code, "detail": refusal.sentence})
            await socket.close(_REFUSED)
        except OUTAGES:
            await socket.close(_TRY_AGAIN)


async def _hello(socket: WebSocket) -> Hello:
    try:
        async with asyncio.timeout(HEARTBEAT_SECONDS):
            return Hello.model_validate_json(await socket.receive_text())
    except (TimeoutError, ValidationError, KeyError):
        raise Malformed(
            "malformed", 'Begin with a text frame such as {"token": "...", "after": {}}.'
        ) from None


async def _serve(socket: WebSocket, store: Store, hello: Hello) -> None:
    caller = await identify(store, hello.token) if hello.token else None
    positions = {}
    for name in (*_streams(caller), *registry.PACKAGES.keys() & hello.games):
        positions[name] = await events.resume_from(store.pool, name, hello.after.get(name))
    await socket.send_json({"kind": "ready", "after": positions})
    work = [_relay(socket, name, after) for name, after in positions.items()]
    tasks = [
        asyncio.create_task(job) for job in (*work, _beat(socket, store, hello.token), _until_closed(socket))
    ]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _streams(caller: Caller | None) -> list[str]:
    """Who the caller is decides what they hear. They cannot ask for more."""
    streams = [events.EVERYONE]
    if caller and caller.venue:
        streams.append(events.stream("venue", caller.venue.id))
    if isinstance(caller, Device):
        streams.append(caller.actor)
    if isinstance(caller, Device) and caller.kind == "customer-display":
        streams.append(events.stream("counter", caller.venue.id))
    if isinstance(caller, Seat):
        streams.append(events.stream("account", caller.account_id))
    if isinstance(caller, Seat) and caller.device_id:
        streams.append(events.stream("device", caller.device_id))
    return streams


async def _relay(socket: WebSocket, name: str, after: int) -> None:
    hub: Hub = socket.app.state.hub
    async with aclosing(hub.follow(name, after)) as frames:
        async for frame in frames:
            await socket.send_text(frame)


async def _beat(socket: WebSocket, store: Store, token: str | None) -> None:
    """Shows the screen that the link is alive, and ends a link whose token has died."""
    # The first comes at random, so that a hall which connected at once does not beat at once.
    for seconds in chain([random.uniform(0, HEARTBEAT_SECONDS)], repeat(HEARTBEAT_SECONDS)):
        await asyncio.sleep(seconds)
        if token:
            with suppress(Overloaded):  # Closing every link would only add to the load.
                await identify(store, token)
        await socket.send_json({"kind": "heartbeat"})


async def _until_closed(socket: WebSocket) -> None:
    if (await socket.receive())["type"] != "websocket.disconnect":
        raise Malformed("malformed", "Send one frame only.")
