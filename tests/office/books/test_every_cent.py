"""Whatever is traded, split, counted and paid, the invoices, the statements and the journal account for every cent."""

import random
from collections import Counter
from datetime import date, timedelta
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhall._internal.office.books import splits
from fairhall._internal.office.books.splits import WHOLE, SplitShare, SplitVersion
from tests.support.games import holdem
from tests.support.games.big import Hall
from tests.support.games.holdem import at
from tests.support.games.starship import played
from tests.support.office import (
    balance_tills,
    close_days,
    report,
    second,
    shares,
    start_office_jobs,
    trial_balance,
)

FIRST = date(2026, 5, 26)


def rates_between(cuts):
    edges = [0, *sorted(cuts), WHOLE]
    return [high - low for low, high in pairwise(edges)]


RATES = st.sets(st.integers(1, WHOLE - 1), max_size=8).map(rates_between)


@given(st.integers(0, 10**11), RATES)
def test_a_division_loses_no_cent_and_nobody_is_a_whole_cent_out(cents, rates):
    divided = splits.divide(cents, rates)
    assert sum(divided) == cents
    assert all(abs(share * WHOLE - cents * rate) < WHOLE for share, rate in zip(divided, rates, strict=True))


@given(
    st.lists(st.integers(-(10**7), 10**7), min_size=1, max_size=40),
    st.lists(st.tuples(st.integers(0, 40), RATES), max_size=4),
    RATES,
    st.integers(1, 12),
)
def test_over_any_run_of_invoices_the_shares_are_the_net_but_for_a_loss_carried_on(
    nets, later, rates, length
):
    versions = [
        SplitVersion(
            number,
            FIRST + timedelta(day),
            [SplitShare("charity", str(n), rate) for n, rate in enumerate(own)],
        )
        for number, (day, own) in enumerate([(0, rates), *later], 1)
    ]
    by_day, loss, shared = {FIRST + timedelta(day): net for day, net in enumerate(nets)}, 0, []
    for start in range(0, len(nets), length):
        parts = splits.parts(
            versions, by_day, FIRST + timedelta(start), FIRST + timedelta(start + length - 1), loss
        )
        loss = parts[-1].loss_after_cents
        shared += [one.share_cents for one in splits.statements(parts)]
    assert min(shared) >= 0 and sum(shared) - loss == sum(nets)


class Trade:
    """Random days at a hall and two retailers. It keeps its own count of the cash that crosses each counter."""

    def __init__(self, world, seed):
        self.world, self.random, self.cash, self.tickets = world, random.Random(seed), Counter(), []

    async def hall(self):
        world, cents = self.world, self.random.randrange(2000, 9000, 5)
        hall = await Hall.open(world, cents=cents, keeping_holdem=True)
        self.cash[1] += 2 * cents
        for _ in range(2):
            await played(world, hall.players[0], cards=self.random.choice([4, 20]))
        await hall.open_sales()
        await hall.buy(0)
        await hall.buy(1, 6)
        if self.random.random() < 0.5:  # Otherwise the close of the day refunds them.
            await hall.caller.post(f"{hall.path}/start")
            await hall.until_call(45)
            await hall.mark(0)
            await hall.mark(1)
            await hall.wait(3)
        await hall.accounts[0].cashier.post("/accounts/cash-outs", **hall.accounts[0].login, amount_cents=500)
        self.cash[1] -= 500
        await hall.accounts[0].cashier.post("/tills/transfers", kind="drop", amount_cents=1000)
        held = (await hall.supervisor.get("/venues/1/safe"))["balance_cents"]
        counted = held + self.random.randint(-300, 300)
        await hall.supervisor.post("/safe/counts", counted_cents=counted, **second("harbour-cashier"))
        await hall.supervisor.post(
            "/safe/bankings", amount_cents=self.random.randint(1, counted), reference="Slip"
        )

    async def retailers(self):
        world, bought = self.world, []
        for venue_id, name in ((3, "anchor"), (4, "corner")):
            clerk, hands = await world.staff(f"{name}-clerk"), self.random.randint(1, 5)
            for ticket in [self.tickets.pop() for _ in range(min(3, len(self.tickets)))]:
                if prize := (await clerk.post("/holdem/checks", **holdem.paper(ticket)))["prize_cents"]:
                    await clerk.post("/holdem/payments", **holdem.paper(ticket))
                    self.cash[venue_id] -= 5 * round(prize / 5)
            draw = await world.owner.fetchval("SELECT count(*) FROM holdem_draws") - 4
            bought += await holdem.buy(clerk, first_draw=draw, hands=hands)
            self.cash[venue_id] += 200 * hands
        await holdem.web_player(world, cents := self.random.randrange(500, 3000, 5))
        self.cash[3] += cents
        self.tickets += bought

    async def office(self, admin):
        if self.random.random() < 0.4:
            rates = rates_between(self.random.sample(range(1, WHOLE), 3))
            await self.world.change(
                "/changes/splits",
                venue_id=1,
                shares=shares(**dict(zip(("operator", "hall", "lions", "scouts"), rates, strict=True))),
            )
        await admin.post("/invoice-runs", part_periods=self.random.random() < 0.3)
        for invoice in await admin.items("/invoices?which=unpaid"):
            cents = self.random.randint(1, abs(invoice["owed_cents"]))
            await admin.post(
                f"/invoices/{invoice['issued']['number']}/payments", amount_cents=cents, reference="Cheque"
            )


@pytest.mark.parametrize("seed", [1, 2])
async def test_invoices_statements_and_the_journal_account_for_every_cent_of_random_trade(new_world, seed):
    world = await new_world(bingo=True, at=at("20:00:05", FIRST))
    await start_office_jobs(world)
    await world.change(
        "/changes/splits",
        venue_id=1,
        first_day=str(FIRST),
        shares=shares(operator=3333, hall=3333, lions=3334),
    )
    trade = Trade(world, seed)
    for day in sorted(trade.random.sample(range(10), 4)):
        admin = await close_days(world, at("20:00:05", FIRST + timedelta(day)))
        await trade.office(admin)
        await trade.retailers()
        await trade.hall()
        if trade.random.random() < 0.5:
            await balance_tills(world)
    admin = await close_days(world, at("05:00:00", "2026-06-10"))
    await admin.post("/invoice-runs", part_periods=True)
    invoices = (await admin.items("/invoices"))[::-1]
    assert [one["issued"]["number"] for one in invoices] == list(range(1, len(invoices) + 1))

    for venue_id, cash in trade.cash.items():
        own = [one for one in invoices if one["issued"]["venue_id"] == venue_id]
        sums, books = (
            [one["issued"]["figures"] for one in own],
            await trial_balance(admin, f"venue_id={venue_id}"),
        )
        for one in sums:
            assert (
                one["sales_cents"] - one["prizes_cents"] - one["commission_cents"] + one["other_cents"]
                == one["due_cents"]
            )
        assert sum(one["due_cents"] + one["commission_cents"] for one in sums) == cash
        assert sum(one["owed_cents"] for one in own) == -books["receivables"]
        # All the cash that it took has been invoiced, so none that it holds or has banked is still the operator's.
        assert (
            sum(books.get(account, 0) for account in ("tills", "safes", "venue-banks", "over-and-short")) == 0
        )
        if venue_id == 1:
            shared = Counter()
            for statement in (statement for one in sums for statement in one["statements"]):
                shared[statement["party"]] += statement["share_cents"]
            net = sum(
                books.get(account, 0) for account in ("starship:stakes", "starship:prizes", "big:house")
            )
            assert shared.total() - sums[-1]["split"][-1]["loss_after_cents"] == net
            assert (shared["hall"], shared["charity"]) == (
                -books.get("hall-shares", 0),
                books.get("charities", 0),
            )

    days, accounts = Counter(), Counter()
    for line in await report(admin, "journal"):
        days[line["date"], line["venue"]] += line["credit_cents"] - line["debit_cents"]
        accounts[line["account"]] += line["credit_cents"] - line["debit_cents"]
    assert set(days.values()) == {0}
    assert accounts == Counter(await trial_balance(admin))
