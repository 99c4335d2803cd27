"""The cashier's counter. Numbers travel in bodies, because a control number must stay out of URLs."""

from datetime import date

from fastapi import APIRouter

from fairhall.accounts import accounts, cash, recovery
from fairhall.accounts.accounts import Summary
from fairhall.accounts.slips import Receipt
from fairhall.ledger import chart, reading
from fairhall.office import closing
from fairhall.store import clock
from fairhall.venues import tills
from fairhall.web.access import Cashier, Once, TheStore
from fairhall.web.fields import Amount, Body, Cursor, Flag, Limit, Number, OverrideBody, Page, Secret, page

router = APIRouter(tags=["Cashier"])


class Opening(Body):
    amount_cents: Amount
    pin: Secret
    age_confirmed: Flag


class Reference(Body):
    """`account` is an account number, or the control number on its slip."""

    account: Number


class WithPin(Reference):
    pin: Secret


class TopUp(WithPin):
    amount_cents: Amount


class CashOut(WithPin):
    """An amount of null asks for the whole balance."""

    amount_cents: Amount | None


class SlipReplacement(WithPin, OverrideBody):
    pass


class PinReset(Reference, OverrideBody):
    new_pin: Secret


@router.post("/accounts", status_code=201)
async def open_account(cashier: Cashier, retry: Once, store: TheStore, body: Opening) -> Receipt:
    return await cash.open_account(store, retry, cashier, body.amount_cents, body.pin, body.age_confirmed)


@router.get("/accounts")
async def list_open_accounts(
    cashier: Cashier, store: TheStore, opened_on: date | None = None, cursor: Cursor = 0, limit: Limit = 50
) -> Page[Summary]:
    """This hall's open accounts from one business day: today, unless another is named."""
    hall = cashier.workplace
    day = opened_on or hall.business_day(await clock.now(store.pool))
    return page(
        await accounts.opened_on(store, hall, day, cursor, limit + 1), limit, lambda account: account.id
    )


@router.post("/accounts/lookups")
async def look_up_account(cashier: Cashier, store: TheStore, body: Reference) -> Summary:
    return await accounts.summary(store, await accounts.find(store, cashier.workplace, body.account))


@router.post("/accounts/statements")
async def read_statement(
    cashier: Cashier, store: TheStore, body: Reference, cursor: Cursor = 0, limit: Limit = 50
) -> Page[reading.Line]:
    """Newest first. Each line carries the balance after it."""
    account = await accounts.find(store, cashier.workplace, body.account)
    lines = await reading.statement(
        store.pool, chart.player(account.id), account.venue.zone, cursor, limit + 1
    )
    return page(lines, limit, lambda line: line.line)


@router.post("/accounts/top-ups", status_code=201)
async def top_up(cashier: Cashier, retry: Once, store: TheStore, body: TopUp) -> Receipt:
    return await cash.top_up(store, retry, cashier, body.account, body.pin, body.amount_cents)


@router.post("/accounts/cash-outs", status_code=201)
async def cash_out(cashier: Cashier, retry: Once, store: TheStore, body: CashOut) -> Receipt:
    return await cash.cash_out(store, retry, cashier, body.account, body.pin, body.amount_cents)


@router.post("/accounts/closures", status_code=201)
async def close_account(cashier: Cashier, retry: Once, store: TheStore, body: WithPin) -> Receipt:
    """A game in play is played out and paid first."""
    return await closing.close_account(store, retry, cashier, body.account, body.pin)


@router.post("/accounts/slip-replacements", status_code=201)
async def replace_slip(cashier: Cashier, retry: Once, store: TheStore, body: SlipReplacement) -> Receipt:
    return await recovery.replace_slip(store, retry, cashier, body.account, body.pin, body.override)


@router.post("/accounts/pin-resets", status_code=201)
async def reset_pin(cashier: Cashier, retry: Once, store: TheStore, body: PinReset) -> Receipt:
    return await recovery.reset_pin(store, retry, cashier, body.account, body.new_pin, body.override)


@router.get("/till")
async def read_own_till(cashier: Cashier, store: TheStore) -> tills.Till:
    return await tills.summary(store.pool, cashier)
