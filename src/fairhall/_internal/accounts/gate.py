"""The one gate that every stake passes, whether it is paid from an account or in cash."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from fairhall._internal.accounts import accounts, cash, holds, protection, seats
from fairhall._internal.accounts.accounts import Locked
from fairhall._internal.accounts.seats import Seat
from fairhall._internal.ledger import chart
from fairhall._internal.ledger.posting import Transaction, post
from fairhall._internal.money import Cents, dollars
from fairhall._internal.refusals import Malformed, Refusal
from fairhall._internal.store.database import Row, Store, Tx
from fairhall._internal.venues import offers, tills
from fairhall._internal.venues.devices import Device
from fairhall._internal.venues.staff import Staff
from fairhall._internal.venues.venues import Venue


@dataclass(frozen=True)
class Payer:
    """Either an account or a clerk's till pays."""

    actor: str
    venue: Venue
    account_id: int | None = None
    clerk: Staff | None = None
    seat_digest: bytes | None = field(default=None, repr=False)

    @classmethod
    def seated(cls, seat: Seat) -> "Payer":
        return cls(seat.actor, seat.venue, seat.account_id, seat_digest=seat.token_digest)

    @classmethod
    async def of(
        cls, store: Store, caller: Staff | Device | Seat, voucher: str | None, age_confirmed: bool
    ) -> "Payer":
        if isinstance(caller, Device) != (voucher is not None):
            raise Malformed("voucher", "A kiosk takes a voucher, and nothing else does.")
        if isinstance(caller, Seat):
            return cls.seated(caller)
        if isinstance(caller, Staff):
            cash.require_age_check(age_confirmed)
            return cls(caller.actor, caller.workplace, clerk=caller)
        return cls(
            caller.actor, caller.venue, (await accounts.find_voucher(store, caller.venue, voucher or "")).id
        )


class Gate:
    """The stakes of one transaction. Nothing is written until `post`, so one refusal does not spoil a batch."""

    def __init__(self, tx: Tx, game: str, *locked: Locked) -> None:
        self.balances = {account.id: account.balance_cents for account in locked}
        self._tx, self._game = tx, game
        self._guarded = {account.id for account in locked if account.guarded}
        self._staked: Counter[int] = Counter()
        self._venues = {account.venue.id: account.venue for account in locked}
        self._standings: dict[int, Row] = {}
        self._tills: dict[int, int] = {}
        self._closures: dict[int, Refusal | None] = {}
        self._admitted: list[Transaction] = []

    async def lock(self, payers: Sequence[Payer]) -> None:
        """For payers whose accounts are not yet locked. It comes before any lock on a round."""
        self._venues = {payer.venue.id: payer.venue for payer in payers}
        if account_ids := {payer.account_id for payer in payers if payer.account_id}:
            await accounts.take_locks(self._tx, *account_ids)
            for row in await self._tx.fetch(
                """SELECT a.id, a.kind, a.closed_at, a.guarded,
                          (SELECT token_digest FROM seats WHERE account_id = a.id),
                          coalesce((SELECT balance_cents FROM ledger_balances WHERE account = 'player:' || a.id), 0)
                              AS balance_cents
                   FROM accounts a WHERE a.id = ANY ($1)""",
                account_ids,
            ):
                self._standings[row["id"]], self.balances[row["id"]] = row, row["balance_cents"]
            self._guarded = {account_id for account_id, row in self._standings.items() if row["guarded"]}
        if staff_ids := {payer.clerk.id for payer in payers if payer.clerk}:
            self._tills = await tills.open_ones(self._tx, staff_ids)

    async def admit(
        self,
        payer: Payer,
        at: datetime,
        stakes: Mapping[int, Cents],
        kind: str = "stake",
        commissions: Mapping[int, Cents] | None = None,
        terms: str | None = None,
    ) -> None:
        """Take all of these stakes, each for its round, or refuse them all."""
        if payer.venue.id not in self._closures:
            self._closures |= await offers.closures(
                self._tx, self._game, [payer.venue, *self._venues.values()], at
            )
        if closure := self._closures[payer.venue.id]:
            raise closure
        source, till = await self._charge(payer, at, sum(stakes.values()))
        origin = payer.venue.origin(payer.actor, at, till)
        for round_id, stake in stakes.items():
            entries = {source: -stake, chart.stakes(self._game): int(stake)}
            if commissions and payer.venue.kind == "retailer":
                earned = commissions[round_id]
                entries |= {chart.commission(self._game): -earned, chart.retailer(payer.venue.id): earned}
            self._admitted.append(Transaction(kind, origin, entries, self._game, round_id, terms=terms))

    async def post(self) -> None:
        await post(self._tx, *self._admitted)

    async def _charge(self, payer: Payer, at: datetime, total: int) -> tuple[str, int | None]:
        """The ledger account that pays, and the till if it is one."""
        if payer.clerk:
            if payer.clerk.id not in self._tills:
                self._tills[payer.clerk.id] = await tills.own(self._tx, payer.clerk)
            return chart.till(self._tills[payer.clerk.id]), self._tills[payer.clerk.id]
        if payer.account_id is None:
            raise ValueError("A payer has an account or a clerk.")
        if standing := self._standings.get(payer.account_id):
            if standing["closed_at"]:
                raise accounts.closed(standing["kind"], payer.venue, standing["closed_at"])
            if standing["token_digest"] != payer.seat_digest:
                raise seats.unseated()
        held = 0
        if payer.account_id in self._guarded:
            guard = await protection.read(self._tx, payer.account_id, payer.venue, at)
            guard.require_room("loss", self._staked[payer.account_id] + total)
            held = await holds.held(self._tx, payer.account_id)
        balance = self.balances[payer.account_id]
        if total > balance:
            raise Refusal(
                "not-enough", f"This costs {dollars(total)}, and the balance is {dollars(balance)}."
            )
        holds.require_free(balance, held, total)
        self.balances[payer.account_id] = Cents(balance - total)
        self._staked[payer.account_id] += total
        return chart.player(payer.account_id), None
