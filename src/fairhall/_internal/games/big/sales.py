"""Cards before the start: buying in threes, exchanging, and refunds (2, 4)."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

from fairhall._internal.accounts import seats
from fairhall._internal.accounts.accounts import Account
from fairhall._internal.accounts.gate import Gate, Payer
from fairhall._internal.accounts.seats import Seat
from fairhall._internal.games.big import books, halls, stored
from fairhall._internal.games.big.stored import NAME, Stored
from fairhall._internal.ledger import chart
from fairhall._internal.ledger.posting import Origin, Transaction, post
from fairhall._internal.money import Cents, dollars
from fairhall._internal.proof.games import big as derivation
from fairhall._internal.refusals import Refusal
from fairhall._internal.rules.big import terms
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.receipts import Retry
from fairhall._internal.store.retries import repeatable
from fairhall._internal.venues import offers


@dataclass(frozen=True)
class Holding:
    serials: list[int]
    balance_cents: Cents


@repeatable
async def buy(store: Store, retry: Retry, seat: Seat, game_id: int, count: int, total_cents: int) -> Holding:
    async with store.transaction() as tx:
        account, game = await _lock_on_sale(tx, store, seat, game_id)
        held = [card.serial for card in await stored.cards(tx, game_id, account.id)]
        price = terms.price(
            game.terms, count, len(held), (await halls.get(tx, game.hall_id)).programme.most_cards
        )
        if price != total_cents:
            raise Refusal("not-as-shown", f"These cards cost {dollars(price)}, not {dollars(total_cents)}.")
        gate = Gate(tx, NAME, account)
        await gate.admit(Payer.seated(seat), account.at, {game_id: price})
        await gate.post()
        dealt = await _deal(tx, game, account.id, [account.venue.business_day(account.at)] * count)
        return await keep(tx, store.keys, retry, Holding(held + dealt, gate.balances[account.id]))


async def exchange(store: Store, seat: Seat, game_id: int, serials: Collection[int]) -> Holding:
    """A serial that has already gone is passed over, so the same request twice exchanges once."""
    async with store.transaction() as tx:
        account, game = await _lock_on_sale(tx, store, seat, game_id)
        await offers.require_open(tx, NAME, account.venue, account.at)
        gone = await tx.fetch(
            "DELETE FROM big_cards WHERE round_id = $1 AND account_id = $2 AND serial = ANY ($3) RETURNING bought_on",
            game_id,
            account.id,
            serials,
        )
        await _deal(tx, game, account.id, [row["bought_on"] for row in gone])
        return Holding(
            [card.serial for card in await stored.cards(tx, game_id, account.id)], account.balance_cents
        )


@repeatable
async def hand_back(store: Store, retry: Retry, seat: Seat, game_id: int) -> Holding:
    async with store.transaction() as tx:
        account, game = await _lock_on_sale(tx, store, seat, game_id)
        refund = await _take_back(tx, game, seat.origin(account), "account_id = $2", account.id)
        if not refund:
            raise Refusal("no-cards", "You have no cards in this game.")
        return await keep(tx, store.keys, retry, Holding([], Cents(account.balance_cents + refund)))


async def unfinished(db: Reader, account_id: int) -> str | None:
    cards = await db.fetchval(
        """SELECT count(*) FROM accounts a JOIN big_games g ON hall_id = a.venue_id AND state IN ('selling', 'playing')
           JOIN big_cards c ON (c.round_id, c.account_id) = (g.round_id, a.id) WHERE a.id = $1""",
        account_id,
    )
    return f"{cards} BIG Bingo cards are paid for and not yet played out." if cards else None


async def wind_up(tx: Tx, store: Store, account: Account, origin: Origin) -> None:
    if account.venue.kind != "hall":
        return
    if selling := (await stored.unfinished(tx, store, account.venue.id)).get("selling"):
        game = await stored.lock_for_sales(tx, store, account.venue.id, selling.id)
        if game.state == "selling":
            await _take_back(tx, game, origin, "account_id = $2", account.id)
    playing = (await stored.unfinished(tx, store, account.venue.id)).get("playing")
    if playing and await stored.cards(tx, playing.id, account.id):
        raise Refusal(
            "game-in-play", "This account has cards in the BIG Bingo game being called. Close it afterwards."
        )
    if await tx.fetchval(
        "SELECT true FROM big_jackpots WHERE account_id = $1 AND state = 'won' LIMIT 1", account.id
    ):
        raise Refusal(
            "jackpot-unregistered", "This account has won a Jackpot. Record the winner's ID for it first."
        )


async def refund_unplayed(tx: Tx, store: Store, origin: Origin) -> int:
    """Every card of the hall's that was bought by this business day and has not been played. Returns the cents."""
    game_id = await tx.fetchval(
        """SELECT round_id FROM big_games JOIN big_cards USING (round_id)
           WHERE hall_id = $1 AND state = 'selling' AND bought_on <= $2 LIMIT 1""",
        origin.venue_id,
        origin.business_day,
    )
    if game_id is None:
        return 0
    game = await stored.lock_for_sales(tx, store, origin.venue_id or 0, game_id)
    if game.state != "selling":
        return 0
    cents = await _take_back(tx, game, origin, "bought_on <= $2", origin.business_day)
    await stored.note(tx, game, "sales", origin.at)
    return cents


async def _take_back(tx: Tx, game: Stored, origin: Origin, condition: str, *arguments: object) -> int:
    """Take these cards out of a game that has not started, whose row the caller has locked. Returns the cents."""
    rows = await tx.fetch(
        f"DELETE FROM big_cards WHERE round_id = $1 AND {condition} RETURNING account_id", game.id, *arguments
    )
    return await refund(tx, game, origin, [row["account_id"] for row in rows])


async def refund(tx: Tx, game: Stored, origin: Origin, owners: list[int]) -> int:
    """`owners` has an account for each card."""
    owed = {owner: cards * game.terms.price_cents for owner, cards in sorted(Counter(owners).items())}
    await post(
        tx,
        *(
            Transaction("refund", origin, {books.STAKES: -cents, chart.player(owner): cents}, NAME, game.id)
            for owner, cents in owed.items()
        ),
    )
    return sum(owed.values())


async def _lock_on_sale(tx: Tx, store: Store, seat: Seat, game_id: int) -> tuple[Account, Stored]:
    account = await seats.lock(tx, seat)
    game = await stored.lock_for_sales(tx, store, seat.venue.id, game_id)
    if game.state != "selling":
        raise Refusal("sales-closed", f"Game {game.number} is no longer on sale.")
    return account, game


async def _deal(tx: Tx, game: Stored, account_id: int, bought_on: list[date]) -> list[int]:
    """A serial whose nine numbers are already in the game is passed over."""
    dealt: list[int] = []
    serial = game.last_serial
    while len(dealt) < len(bought_on):
        serial += 1
        numbers = derivation.deal_card(game.round.seed, serial)
        if await tx.fetchval(
            """INSERT INTO big_cards (round_id, serial, account_id, bought_on, numbers, number_set)
               VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING RETURNING true""",
            game.id,
            serial,
            account_id,
            bought_on[len(dealt)],
            numbers,
            sum(1 << number for number in numbers),
        ):
            dealt.append(serial)
    await tx.execute("UPDATE big_games SET last_serial = $2 WHERE round_id = $1", game.id, serial)
    return dealt
