"""The WebSocket of live events. docs/reference/api.md describes its frames."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Annotated

from fastapi import WebSocket, WebSocketDisconnect
from pydantic import Field, ValidationError
from pydantic_core import to_json

from fairhall._internal import registry
from fairhall._internal.accounts.callers import Caller, identify
from fairhall._internal.accounts.seats import live_links
from fairhall._internal.accounts.seats.live_links import HEARTBEAT_SECONDS, Links
from fairhall._internal.accounts.seats.seats import Seat
from fairhall._internal.http import sockets
from fairhall._internal.http.access import TheStore
from fairhall._internal.http.event_hub import Hub
from fairhall._internal.http.fields import Body
from fairhall._internal.http.routing import api_router
from fairhall._internal.http.sockets import Socket
from fairhall._internal.refusals import Malformed, Refusal
from fairhall._internal.store import clock, events
from fairhall._internal.store.connection.faults import OUTAGES
from fairhall._internal.store.database import Store
from fairhall._internal.venues.devices import Device

router = api_router("Live events")


class Hello(Body):
    """The token comes in a frame, because a URL would carry it into logs."""

    token: str | None = Field(None, repr=False)
    after: dict[str, Annotated[int, Field(ge=0, lt=2**63)]] = Field(default_factory=dict, max_length=20)
    games: list[str] = Field(default_factory=list, max_length=20)
    """Games whose public streams to follow as well."""


@router.websocket("/live")
async def live(connection: WebSocket, store: TheStore) -> None:
    socket = await Socket.accept(connection)
    with suppress(WebSocketDisconnect):  # The screen has gone.
        try:
            await _serve(connection, socket, store, await _hello(connection))
        except Refusal as refusal:
            live_links.refuse(socket, refusal)
        except OUTAGES:
            live_links.send_away(socket)
    await socket.finish()


async def _hello(connection: WebSocket) -> Hello:
    try:
        async with asyncio.timeout(HEARTBEAT_SECONDS):
            return Hello.model_validate_json(await connection.receive_text())
    except (TimeoutError, ValidationError, KeyError):
        raise Malformed(
            "malformed", 'Begin with a text frame such as {"token": "...", "after": {}}.'
        ) from None


async def _serve(connection: WebSocket, socket: Socket, store: Store, hello: Hello) -> None:
    hub: Hub = connection.app.state.hub
    links: Links = connection.app.state.links
    caller = await identify(store, hello.token) if hello.token else None
    streams = (*_streams(caller), *registry.PACKAGES.keys() & hello.games)
    after = await events.resume_from(store, {name: hello.after.get(name) for name in streams})
    now = await store.batcher(_times).submit(None)
    socket.write(sockets.text_frame(to_json({"kind": "ready", "after": after, "at": now})))
    with hub.sending(socket, after), links.keeping(socket, hello.token):
        if (await connection.receive())["type"] != "websocket.disconnect":
            raise Malformed("malformed", "Send one frame only.")


async def _times(store: Store, asks: Sequence[None]) -> list[datetime]:
    return [await clock.now(store.pool)] * len(asks)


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
