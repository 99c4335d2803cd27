"""Furnish the demo, shorten its rounds and sign its staff in."""

import asyncio
from dataclasses import dataclass
from random import Random
from typing import Any

import httpx
from pydantic import SecretStr

from fairhall._internal.office import setup
from fairhall._internal.settings import Settings
from fairhall._internal.store import opening
from fairhall._internal.store.migrate import migrate_private
from fairhall._internal.web.app import create_app
from soak.client import Client
from soak.journal import Journal
from soak.province import Database

_TERMS = {
    "holdem": {"interval_seconds": 10, "cutoff_seconds": 1, "street_seconds": 1, "tickets_per_account": 630},
    # Any line ends the game from the tenth call. A long outage voids it, so that refunds are tried too.
    "big": {
        "least_players": 1,
        "consolation": "one-line",
        "levels": [{"within_calls": 9, "prize_cents": 100_000}],
        "outage_seconds": 15,
    },
}


@dataclass(frozen=True)
class Venue:
    teller: str
    """The username of its cashier or clerk."""
    teller_token: str
    device_tokens: list[str]
    """Its terminals or kiosks."""


@dataclass(frozen=True)
class Venues:
    halls: list[Venue]
    retailers: list[Venue]


async def prepare(database: Database) -> Venues:
    """Through the API of an application that does no timed work: a node would at once open five slow draws."""
    await asyncio.to_thread(migrate_private, database.cluster)
    settings = Settings(demo=True, data_dir=database.cluster.folder, database_url=SecretStr(database.url()))
    async with opening.open_store(settings, None, serving=True) as store:
        await setup.prepare(store)
        transport = httpx.ASGITransport(create_app(store))
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as http:
            visitor = Client([http], Journal(), Random(0))
            demo = await visitor.get("/demo")
            await _shorten_rounds(visitor, demo)
            halls, retailers = ([v for v in demo["venues"] if v["kind"] == k] for k in ("hall", "retailer"))
            for hall in halls:
                supervisor = visitor.with_token(await _sign_in(visitor, _login(hall, "supervisor")))
                await supervisor.send("PUT", "/big/programme", break_seconds=1, call_seconds=1)
            return Venues(
                [await _venue(visitor, hall, "cashier", "terminal") for hall in halls],
                [await _venue(visitor, retailer, "clerk", "kiosk") for retailer in retailers],
            )


async def _shorten_rounds(visitor: Client, demo: Any) -> None:
    first, second = (_credentials(login) for login in demo["operator"] if login["role"] == "administrator")
    admin = visitor.with_token(await _sign_in(visitor, first))
    for game, terms in _TERMS.items():
        version = (await admin.get(f"/{game}/terms"))["version"]
        await admin.pay(
            f"/{game}/terms/changes", version=version, terms=terms, reason="Short rounds", second=second
        )


async def _venue(visitor: Client, listed: Any, role: str, kind: str) -> Venue:
    login = _login(listed, role)
    tokens = [device["token"] for device in listed["devices"] if device["kind"] == kind]
    return Venue(login["username"], await _sign_in(visitor, login), tokens)


def _login(venue: Any, role: str) -> dict[str, str]:
    return _credentials(next(login for login in venue["staff"] if login["role"] == role))


def _credentials(login: Any) -> dict[str, str]:
    return {"username": login["username"], "password": login["password"]}


async def _sign_in(visitor: Client, login: dict[str, str]) -> str:
    return str((await visitor.send("POST", "/staff-session", **login))["token"])
