"""Selling tickets (2, 11), in every channel. There is no cancellation (12)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from fairhall._internal.accounts.accounts import Account
from fairhall._internal.accounts.gate import Gate, Payer
from fairhall._internal.accounts.seats import Seat
from fairhall._internal.games.holdem import stored, tickets
from fairhall._internal.games.holdem.stored import NAME, Draw
from fairhall._internal.games.holdem.tickets import Issued, Purchase
from fairhall._internal.ledger.posting import Origin
from fairhall._internal.money import Cents, dollars, portion
from fairhall._internal.refusals import Refusal
from fairhall._internal.rules.holdem.terms import SHARE_CENTS, slip_price
from fairhall._internal.store import clock, retries
from fairhall._internal.store.batching import each, meanwhile
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.receipts import Retry
from fairhall._internal.store.retries import repeatable
from fairhall._internal.venues.devices import Device
from fairhall._internal.venues.staff import Staff


@dataclass(frozen=True)
class Slip:
    """It names its first draw and its price, so that nobody is sold a draw or a price that they were not shown."""

    first_draw: int
    hands: int
    draws: int
    total_cents: int


@dataclass(frozen=True)
class Sale:
    retry: Retry
    payer: Payer
    slip: Slip


@repeatable
async def buy(
    store: Store,
    retry: Retry,
    caller: Staff | Device | Seat,
    slip: Slip,
    voucher: str | None,
    age_confirmed: bool,
) -> Purchase:
    payer = await Payer.of(store, caller, voucher, age_confirmed)
    return await store.batcher(sell).submit(Sale(retry, payer, slip))


async def sell(store: Store, sales: Sequence[Sale]) -> list[Purchase | Refusal]:
    """Each sale is whole or refused, on its own, and all of them share one commit. No card leaves before it."""
    async with store.transaction() as tx:
        gate = Gate(tx, NAME)
        await gate.lock([sale.payer for sale in sales])
        # Here a repeat would pass the rules, so it is looked for. Otherwise each would split its batch.
        spent = await retries.already_kept(tx, [sale.retry for sale in sales])
        on_sale = await stored.lock_open(tx, store)
        batch = _Batch(store, gate, on_sale, await _held(tx, sales, on_sale), spent, await clock.now(tx))
        admitted = await each(sales, batch.admit)
        results = await meanwhile(gate.post(), lambda: batch.issue(admitted))
        answers = zip([sale.retry for sale in sales], results, strict=True)
        boxes = await meanwhile(batch.save(tx), lambda: retries.boxed(store.keys, answers))
        await retries.keep_all(tx, boxes)
    return results


async def unfinished(db: Reader, account_id: int) -> str | None:
    undrawn = await db.fetchval(
        """SELECT true FROM holdem_draws d JOIN holdem_tickets t USING (round_id)
           WHERE d.state NOT IN ('settled', 'void')
             AND t.account_id = $1 AND t.control_digest IS NULL LIMIT 1""",
        account_id,
    )
    return "It has Hold'em tickets in a draw that is yet to be made." if undrawn else None


async def wind_up(tx: Tx, store: Store, account: Account, origin: Origin) -> None:
    """A web ticket's prize needs its account to be credited to."""
    if await unfinished(tx, account.id):
        raise Refusal(
            "game-in-play",
            "This account has tickets in a draw that is yet to be made. Close it afterwards.",
        )


class _Admitted(NamedTuple):
    payer: Payer
    draws: list[Draw]
    """One for each ticket."""
    balance_cents: Cents | None


class _Batch:
    """The tickets of one transaction, gathered in memory and written together."""

    def __init__(
        self,
        store: Store,
        gate: Gate,
        locked: list[Draw],
        held: Counter[tuple[int, int]],
        spent: set[retries.Name],
        now: datetime,
    ) -> None:
        self._store, self._gate, self._held, self._spent, self._now = store, gate, held, spent, now
        self._on_sale = {draw.number: draw for draw in locked if draw.is_on_sale(now)}
        self._added: Counter[int] = Counter()
        self._rows: list[tuple[object, ...]] = []

    async def admit(self, sale: Sale) -> _Admitted:
        slip, payer = sale.slip, sale.payer
        if sale.retry.name in self._spent:
            raise retries.Repeated
        price = slip_price(slip.hands, slip.draws)
        if slip.total_cents != price:
            raise Refusal(
                "not-as-shown", f"This slip costs {dollars(price)}, not {dollars(slip.total_cents)}."
            )
        chosen = [self._draw(number, sale) for number in range(slip.first_draw, slip.first_draw + slip.draws)]
        stake = Cents(slip.hands * SHARE_CENTS)
        commissions = {draw.round.id: portion(stake, draw.terms.commission_rate) for draw in chosen}
        await self._gate.admit(payer, self._now, dict.fromkeys(commissions, stake), commissions=commissions)
        self._spent.add(sale.retry.name)
        each_ticket = [draw for draw in chosen for _ in range(slip.hands)]
        if payer.account_id is None:
            return _Admitted(payer, each_ticket, None)
        self._held.update((payer.account_id, draw.round.id) for draw in each_ticket)
        return _Admitted(payer, each_ticket, self._gate.balances[payer.account_id])

    def issue(self, admitted: list[_Admitted | Refusal]) -> list[Purchase | Refusal]:
        return [one if isinstance(one, Refusal) else self._purchase(*one) for one in admitted]

    async def save(self, tx: Tx) -> None:
        if self._rows:
            await tx.execute(
                """WITH sold AS (
                       INSERT INTO holdem_tickets (
                           round_id, serial, account_id, control_digest, last_digits, issued_by, venue_id, shares,
                           issued_at
                       ) SELECT *, 1, $8 FROM unnest(
                           $1::bigint[], $2::bigint[], $3::bigint[], $4::bytea[], $5::text[], $6::text[], $7::bigint[]
                       ) RETURNING round_id
                   )
                   UPDATE holdem_draws d SET tickets_sold = tickets_sold + added, shares_sold = shares_sold + added
                   FROM (SELECT round_id, count(*) AS added FROM sold GROUP BY 1) s
                   WHERE d.round_id = s.round_id AND state = 'open'""",
                *zip(*self._rows, strict=True),
                self._now,
            )

    def _purchase(self, payer: Payer, each_ticket: list[Draw], balance: Cents | None) -> Purchase:
        issued = [self._issue(draw, payer) for draw in each_ticket]
        return Purchase(
            payer.venue.local(self._now), payer.venue.name, Cents(len(issued) * SHARE_CENTS), balance, issued
        )

    def _draw(self, number: int, sale: Sale) -> Draw:
        if number not in self._on_sale:
            raise Refusal("sales-closed", f"Draw {number} is not on sale.")
        draw, account_id = self._on_sale[number], sale.payer.account_id
        # Enough tickets would show their holder which sixteen cards are set aside.
        if (
            account_id
            and self._held[account_id, draw.round.id] + sale.slip.hands > draw.terms.tickets_per_account
        ):
            most = draw.terms.tickets_per_account
            raise Refusal("ticket-limit", f"One account or voucher may have {most} tickets in draw {number}.")
        return draw

    def _issue(self, draw: Draw, payer: Payer) -> Issued:
        self._added[draw.round.id] += 1
        serial = draw.tickets_sold + self._added[draw.round.id]
        control_number, digest, last_digits = tickets.new_paper(self._store.keys, payer.venue)
        self._rows.append(
            (draw.round.id, serial, payer.account_id, digest, last_digits, payer.actor, payer.venue.id)
        )
        return tickets.issued(draw, serial, 1, payer.venue, control_number)


async def _held(tx: Tx, sales: Sequence[Sale], on_sale: list[Draw]) -> Counter[tuple[int, int]]:
    """How many tickets each buying account already has in each draw."""
    if not (account_ids := {sale.payer.account_id for sale in sales if sale.payer.account_id}):
        return Counter()
    rows = await tx.fetch(
        """SELECT account_id, round_id, count(*) FROM holdem_tickets
           WHERE account_id = ANY ($1) AND round_id = ANY ($2) GROUP BY 1, 2""",
        account_ids,
        [draw.round.id for draw in on_sale],
    )
    return Counter({(account_id, round_id): count for account_id, round_id, count in rows})
