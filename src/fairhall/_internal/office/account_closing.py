"""Close an account: settle its games, pay what is left, and end it."""

from fairhall._internal.accounts import accounts, cash, pins, seats
from fairhall._internal.accounts.slips import Receipt
from fairhall._internal.games import GAMES
from fairhall._internal.ledger import reading
from fairhall._internal.store import trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.receipts import Retry
from fairhall._internal.store.retries import repeatable
from fairhall._internal.venues.staff import Staff


async def unfinished(db: Reader, account_id: int) -> list[str]:
    """What a cashier should tell a player who is cashing out."""
    return [sentence for game in GAMES.values() if (sentence := await game.unfinished(db, account_id))]


@repeatable
async def close_account(store: Store, retry: Retry, cashier: Staff, typed: str, pin: str | None) -> Receipt:
    presented = await pins.at_counter(store, cashier, typed, pin)
    async with store.transaction() as tx:
        account = await accounts.lock(tx, presented)
        # Shared games first, because their rounds are locked before any balance.
        for game in sorted(GAMES.values(), key=lambda game: not game.jobs):
            await game.wind_up(tx, store, account, account.venue.origin(cashier.actor, account.at))
        balance = await reading.balance(tx, account.ledger)
        receipt = await cash.pay(tx, store.settings, "close", cashier, account, balance)
        await tx.execute("UPDATE accounts SET closed_at = $2 WHERE id = $1", account.id, account.at)
        await trail.record(tx, "account-closed", cashier.actor, account.venue.id, account_id=account.id)
        await seats.vacate(tx, account.id)
        return await keep(tx, store.keys, retry, receipt)
