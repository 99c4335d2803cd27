"""Who plays where."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from soak.client import Client
from soak.players import big, counter, holdem, starship
from soak.venues import Venues

Player = Callable[[asyncio.Event], Awaitable[None]]
"""Plays until the event is set."""


async def gather(visitor: Client, venues: Venues) -> list[Player]:
    """Everyone signs in before the faults. The newest sign-in wins, so a late copy of one would sign its player out."""
    players: list[Player] = []
    for hall in venues.halls:
        for place, terminal in enumerate(map(visitor.with_token, hall.device_tokens)):
            seat = await counter.sit(visitor, hall, terminal)
            players.append(partial(big.play, *seat, terminal) if place else partial(starship.play, *seat))
    for retailer in venues.retailers:
        players += [
            partial(holdem.at_counter, visitor, retailer),
            partial(holdem.at_kiosk, visitor, retailer),
            partial(holdem.on_web, *await counter.register(visitor, retailer), retailer),
        ]
    return players
