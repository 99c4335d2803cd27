"""Hold'em players at a counter, at a kiosk and on the web."""

import asyncio
from dataclasses import dataclass
from typing import Any

from soak.client import Client
from soak.journal import Wager
from soak.players import counter
from soak.players.counter import Account
from soak.venues import Venue

_SHARE_CENTS = 200
_PAUSE_SECONDS = 1
_CLOSED = ("sales-closed",)


@dataclass(frozen=True)
class _Channel:
    name: str
    seller: Client
    retailer: Venue
    terms: dict[str, object]
    """What every sale and raise carries here."""
    account: Account | None = None

    def charge(self, kind: str, round_id: int, cents: int) -> None:
        if self.account:
            self.account.move(kind, round_id, -cents)
        else:
            self.seller.journal.move(self.retailer.teller, kind, round_id, -cents)
        self.seller.journal.acts[f"holdem {kind}s, {self.name}"] += 1


async def at_counter(visitor: Client, retailer: Venue, over: asyncio.Event) -> None:
    clerk = visitor.with_token(retailer.teller_token)
    while not over.is_set():
        await _one_draw(_Channel("counter", clerk, retailer, {"age_confirmed": True}), over)


async def at_kiosk(visitor: Client, retailer: Venue, over: asyncio.Event) -> None:
    kiosk = visitor.with_token(retailer.device_tokens[0])
    while not over.is_set():
        voucher = await counter.buy_voucher(visitor, retailer)
        await _one_draw(
            _Channel("kiosk", kiosk, retailer, {"voucher": voucher.login["account"]}, voucher), over
        )
        await voucher.close()


async def on_web(account: Account, player: Client, retailer: Venue, over: asyncio.Event) -> None:
    while not over.is_set():
        await _one_draw(_Channel("web", player, retailer, {}, account), over)
        await account.visit_counter()


async def _one_draw(channel: _Channel, over: asyncio.Event) -> None:
    """Buy until the cut-off refuses a sale, so that sales race it. Then watch the deal, and claim."""
    held: list[Any] = []
    while not held:
        draw = await _next_on_sale(channel.seller)
        while not (held and over.is_set()) and (bought := await _buy(channel, draw)):
            held += [await _raise(channel, bought[0]), *bought[1:]]
            await channel.seller.rest(channel.seller.random.uniform(0, 2 * _PAUSE_SECONDS))
    while draw["state"] != "settled":
        await channel.seller.rest(_PAUSE_SECONDS)
        draw = await channel.seller.get(f"/holdem/draws/{draw['number']}")
        channel.seller.journal.see_draw(draw)
    for ticket in held:
        if ticket["control_number"]:
            await _claim(channel, ticket)


async def _next_on_sale(client: Client) -> Any:
    while True:
        board = await client.get("/holdem")
        for draw in filter(None, (board["dealing"], *board["coming"], *board["recent"])):
            client.journal.see_draw(draw)
        if draw := next((draw for draw in board["coming"] if draw["state"] == "open"), None):
            return draw
        await client.rest(_PAUSE_SECONDS)


async def _buy(channel: _Channel, draw: Any) -> list[Any]:
    seller, hands = channel.seller, channel.seller.random.randint(1, 2)
    slip = {"first_draw": draw["number"], "hands": hands, "draws": 1, "total_cents": hands * _SHARE_CENTS}
    bought = await seller.pay("/holdem/sales", **slip, **channel.terms, unless=_CLOSED)
    if bought is None:
        await seller.rest(_PAUSE_SECONDS / 4)
        return []
    channel.charge("stake", draw["id"], hands * _SHARE_CENTS)
    for ticket in bought["tickets"]:
        owner = channel.account.number if channel.account and not ticket["control_number"] else None
        seller.journal.sold(ticket["round_id"], ticket["serial"], Wager(_SHARE_CENTS, owner))
        _see(seller, ticket)
    return list(bought["tickets"])


async def _raise(channel: _Channel, ticket: Any) -> Any:
    seller = channel.seller
    stake = seller.random.choice((1, 1, 1, 2, 3, 5)) * _SHARE_CENTS
    if not (price := stake - _SHARE_CENTS):
        return ticket
    named = ticket["control_number"] or {"draw": ticket["draw"], "serial": ticket["serial"]}
    asked = {"ticket": named, "stake_cents": stake, "total_cents": price, **channel.terms}
    raised = await seller.pay("/holdem/raises", **asked, unless=_CLOSED)
    if raised is None:
        return ticket
    channel.charge("raise", ticket["round_id"], price)
    seller.journal.wagers[ticket["round_id"], ticket["serial"]].stake_cents = stake
    _see(seller, raised["tickets"][0])
    return raised["tickets"][0]


async def _claim(channel: _Channel, ticket: Any) -> None:
    clerk, paper = channel.seller.with_token(channel.retailer.teller_token), ticket["control_number"]
    found = await clerk.send("POST", "/holdem/counter-checks", control_number=paper)
    _see(clerk, found["ticket"])
    wager = clerk.journal.wagers[ticket["round_id"], ticket["serial"]]
    if found["payable_here"]:
        paid = await clerk.pay("/holdem/payments", control_number=paper)
        clerk.journal.move(channel.retailer.teller, "prize", ticket["round_id"], paid["cash_cents"])
        clerk.journal.acts["holdem claims"] += 1
        wager.paid_cents = paid["ticket"]["prize_cents"]
    elif not found["needs_claim"]:
        wager.paid_cents = 0


def _see(client: Client, ticket: Any) -> None:
    client.journal.see(ticket["round_id"], "commitment", ticket["commitment"])
    client.journal.see(ticket["round_id"], f"card {ticket['serial']}", ticket["pocket"])
