"""Cash in and cash out, each summed over 24 hours by account and by person, at whichever venues.

An account's cash is its person's from the moment that anyone shows ID for it. The sums are read under the locks of the
account and of the person, so movements that race at two counters count each other.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from fairhall._internal.accounts.accounts import Account
from fairhall._internal.money import dollars
from fairhall._internal.people import identities, registrants, search_keys
from fairhall._internal.people.identities import Identity
from fairhall._internal.people.names import Match
from fairhall._internal.refusals import Refusal
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import alerts
from fairhall._internal.store.pipeline import Loader, Plan
from fairhall._internal.store.secrets.keys import Keys
from fairhall._internal.store.sql import Query, Write

Direction = Literal["in", "out"]

_WINDOW = timedelta(hours=24)


class _Move(NamedTuple):
    transaction_id: int
    direction: Direction
    cents: int
    account_id: int | None
    is_reported: bool
    is_id_shown: bool
    identity_box: bytes | None


_SELECT = "SELECT transaction_id, direction, cents, account_id, is_reported, is_id_shown, identity_box FROM cash_moves"
_LAST_IDENTIFIED = Query[_Move, int](
    f"{_SELECT} WHERE account_id = $1 AND is_id_shown AND identity_box <> '' ORDER BY at DESC LIMIT 1"
)
_OF_ACCOUNTS = Query[_Move, Collection[int], datetime](f"{_SELECT} WHERE account_id = ANY ($1) AND at > $2")
_MAYBE_OF_PERSON = Query[_Move, bytes | None, bytes | None, datetime](
    f"{_SELECT} WHERE (born_digest = $1 OR number_digest = $2) AND at > $3"
)
_REPORT = Write[int, int, bytes](
    """UPDATE cash_moves SET is_reported = true, person_cents = $2, identity_box = coalesce(identity_box, $3)
       WHERE transaction_id = $1"""
)


@dataclass(kw_only=True)
class _NewMove:
    transaction_id: int
    at: datetime
    direction: str
    cents: int
    account_id: int | None
    account_cents: int | None
    person_cents: int | None
    is_reported: bool
    is_id_shown: bool
    identity_box: bytes | None
    born_digest: bytes | None
    number_digest: bytes | None


_INSERT = Write[_NewMove](
    """INSERT INTO cash_moves (
           transaction_id, at, direction, cents, account_id, account_cents, person_cents, is_reported, is_id_shown,
           identity_box, born_digest, number_digest
       ) VALUES ($transaction_id, $at, $direction, $cents, $account_id, $account_cents, $person_cents,
           $is_reported, $is_id_shown, $identity_box, $born_digest, $number_digest)"""
)


@dataclass(frozen=True)
class CashWatch:
    account: Account | None
    person: Identity | None
    """Who showed ID now, or else last showed it for this account, or else holds it."""
    is_id_shown: bool
    moves: list[_Move]
    """The account's and the person's, in both directions."""

    @classmethod
    async def load(cls, tx: Loader, account: Account | None, shown: Identity | None) -> "CashWatch":
        """It takes the person's locks, which come after the account's and before the till's."""
        person, since = await _person(tx, account, shown) if account else shown, tx.now - _WINDOW
        moves = []
        if person:
            digests = _digests(tx.keys, person)
            await tx.lock(identities.lock(digest) for digest in digests if digest)
            # A near name counts. It costs nobody anything, and the report shows the sums to a person.
            moves = [
                move
                for move in await tx.all(_MAYBE_OF_PERSON(*digests, since))
                if person_of(tx.keys, move.transaction_id, move.identity_box).compare(person)
                is not Match.DIFFERENT
            ]
        account_ids = {move.account_id for move in moves if move.account_id} | (
            {account.id} if account else set()
        )
        moves += await tx.all(_OF_ACCOUNTS(account_ids, since))
        return cls(account, person, shown is not None, list(set(moves)))

    def record(
        self, plan: Plan, member: Staff, transaction_id: int, direction: Direction, cents: int
    ) -> None:
        account_id, person = self.account.id if self.account else None, self.person
        earlier = [move for move in self.moves if move.direction == direction]
        total = cents + sum(move.cents for move in earlier)
        own = (
            cents + sum(move.cents for move in earlier if move.account_id == account_id)
            if account_id
            else None
        )
        if direction == "out":
            self._require_id(plan, total)
        is_reported = total >= plan.settings.cash_report_cents
        box = person.encrypted(plan.keys, f"cash {transaction_id}") if person else None
        born, number = _digests(plan.keys, person) if person else (None, None)
        row = _NewMove(
            transaction_id=transaction_id,
            at=plan.now,
            direction=direction,
            cents=cents,
            account_id=account_id,
            account_cents=own,
            person_cents=total if person else None,
            is_reported=is_reported,
            is_id_shown=self.is_id_shown,
            identity_box=box,
            born_digest=born,
            number_digest=number,
        )
        plan.write(_INSERT(row))
        if is_reported and not any(move.is_reported for move in earlier):
            whose = f"account {self.account.number}" if self.account and own == total else "one person"
            _raise_alert(plan, member, transaction_id, direction, total, whose)
        if person:
            self._review(plan, member, person, [move for move in self.moves if move.direction != direction])

    def _review(self, plan: Plan, member: Staff, person: Identity, opposite: list[_Move]) -> None:
        """ID is mostly shown on the way out, and only then are several accounts' deposits known to be one person's."""
        total = sum(move.cents for move in opposite)
        if total >= plan.settings.cash_report_cents and not any(move.is_reported for move in opposite):
            last = max(opposite, key=lambda move: move.transaction_id)
            plan.write(
                _REPORT(
                    last.transaction_id, total, person.encrypted(plan.keys, f"cash {last.transaction_id}")
                )
            )
            _raise_alert(plan, member, last.transaction_id, last.direction, total, "one person")

    def _require_id(self, plan: Plan, total: int) -> None:
        """Parts are added up, or $3,000 could be drawn as two halves."""
        least, own = plan.settings.cash_id_cents, self.account.id if self.account else None
        is_on_record = self.is_id_shown or any(
            move.is_id_shown and move.account_id == own for move in self.moves
        )
        if total >= least and not is_on_record:
            raise Refusal(
                "id-needed",
                f"That makes {dollars(total)} in 24 hours. From {dollars(least)}, record the player's ID.",
            )


def _raise_alert(
    plan: Plan, member: Staff, transaction_id: int, direction: Direction, total: int, whose: str
) -> None:
    sentence = (
        f"{dollars(total)} in cash has been paid {direction} for {whose} within 24 hours, "
        f"up to transaction {transaction_id}. The report of large cash has it."
    )
    alerts.raise_alert(plan, "large-cash", str(transaction_id), sentence, staff_ids=[member.id])


def person_of(keys: Keys, transaction_id: int, box: bytes | None) -> Identity:
    return Identity.decrypted(keys, f"cash {transaction_id}", box or b"")


async def _person(tx: Loader, account: Account, shown: Identity | None) -> Identity | None:
    web = await registrants.of(tx, tx.keys, account.id) if account.kind == "web" else None
    if shown is None and (last := await tx.first(_LAST_IDENTIFIED(account.id))):
        return person_of(tx.keys, last.transaction_id, last.identity_box)
    if web is None:
        return shown
    return replace(shown or Identity("", "", ""), name=web.holder.name, born_on=web.holder.born_on)


def _digests(keys: Keys, person: Identity) -> tuple[bytes | None, bytes | None]:
    found_by = search_keys.of(keys, person)
    return found_by.born_digest, found_by.number_digest
