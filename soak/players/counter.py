"""An account, and the cash that goes into it and out of it at a counter."""

import secrets
from dataclasses import dataclass
from typing import Any

from soak.client import Client
from soak.venues import Venue

_DEPOSIT_CENTS = 100_000


@dataclass
class Account:
    teller: Client
    till: str
    number: str
    login: dict[str, str]
    at_least_cents: int = 0
    """Its balance, but for what settlement has paid in."""

    def move(self, kind: str, round_id: int | None, cents: int) -> None:
        self.teller.journal.move(self.number, kind, round_id, cents)
        self.at_least_cents += cents

    async def visit_counter(self) -> None:
        """Never let it run short: a refused key is not spent, so a late copy could go through after a top-up."""
        if self.at_least_cents < _DEPOSIT_CENTS / 2:
            await self._top_up(_DEPOSIT_CENTS)
        elif (chance := self.teller.random.random()) < 0.25:
            await self._top_up(500)
        elif chance < 0.5:
            self._paid_out(await self.teller.pay("/accounts/cash-outs", **self.login, amount_cents=500), 500)

    async def close(self) -> None:
        self._paid_out(await self.teller.pay("/accounts/closures", **self.login), self.at_least_cents)

    def deposited(self, cents: int) -> None:
        self.move("deposit", None, cents)
        self.teller.journal.move(self.till, "deposit", None, -cents)
        self.teller.journal.acts["deposits"] += 1

    async def _top_up(self, cents: int) -> None:
        await self.teller.pay("/accounts/top-ups", **self.login, amount_cents=cents, age_confirmed=True)
        self.deposited(cents)

    def _paid_out(self, receipt: Any, cents: int) -> None:
        self.move("cash-out", None, -cents)
        self.teller.journal.move(self.till, "cash-out", None, receipt["cash_cents"])
        self.teller.journal.acts["cash-outs"] += 1


def _opened(visitor: Client, venue: Venue, printed: str, login: dict[str, str]) -> Account:
    number = "".join(filter(str.isdigit, printed))
    visitor.journal.accounts.add(number)
    return Account(visitor.with_token(venue.teller_token), venue.teller, number, login)


async def sit(visitor: Client, hall: Venue, terminal: Client) -> tuple[Account, Client]:
    pin = secrets.token_hex(4)
    slip = await visitor.with_token(hall.teller_token).pay(
        "/accounts", amount_cents=_DEPOSIT_CENTS, pin=pin, age_confirmed=True
    )
    account = _opened(visitor, hall, slip["account_number"], {"account": slip["account_number"], "pin": pin})
    account.deposited(_DEPOSIT_CENTS)
    session = await terminal.send("POST", "/player-session", **account.login)
    return account, visitor.with_token(session["token"])


async def buy_voucher(visitor: Client, retailer: Venue) -> Account:
    paper = await visitor.with_token(retailer.teller_token).pay(
        "/vouchers", amount_cents=_DEPOSIT_CENTS, age_confirmed=True
    )
    account = _opened(visitor, retailer, paper["account_number"], {"account": paper["control_number"]})
    account.deposited(_DEPOSIT_CENTS)
    return account


async def register(visitor: Client, retailer: Venue) -> tuple[Account, Client]:
    name, password = f"soak-{secrets.token_hex(4)}", secrets.token_hex(8)
    session = await visitor.send(
        "POST", "/web-players", username=name, name=name, born_on="1990-01-01", password=password
    )
    number = session["player"]["account_number"]
    account = _opened(visitor, retailer, number, {"account": number, "pin": password})
    await account.visit_counter()
    return account, visitor.with_token(session["token"])
