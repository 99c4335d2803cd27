"""An act that takes two staff, a reason and the player's ID."""

from dataclasses import asdict, dataclass

from fairhall._internal.people import identification
from fairhall._internal.people.identities import Identity
from fairhall._internal.staff import second_person
from fairhall._internal.staff.members import Staff
from fairhall._internal.staff.proposals import Act, Request
from fairhall._internal.staff.second_person import Offered, Pair
from fairhall._internal.staff.seconders import Rank, Seconders
from fairhall._internal.store import trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.sql import Write


@dataclass(frozen=True)
class Override:
    reason: str
    identity: Identity
    second: Offered


@dataclass(frozen=True)
class Grounds:
    """An override on its way through a command."""

    pair: Pair
    act: Act
    subject: str
    reason: str
    identity: Identity
    amount_cents: int | None = None

    @property
    def request(self) -> Request:
        return Request(
            act=self.act,
            subject=self.subject,
            reason=self.reason,
            identity=as_requested(self.identity),
            amount_cents=self.amount_cents,
        )


async def prepare(
    store: Store, first: Staff, act: Act, subject: str, override: Override, account_id: int | None = None
) -> Grounds:
    """Comes before the command, since it may hash a password and count a wrong try.

    The ID is tied to the account, if there is one, but only on two people's word: it may exclude the account for good.
    """
    first.require_confirmed()
    pair = await second_person.pair(store, first, override.second)
    grounds = Grounds(pair, act, subject, reason=override.reason, identity=override.identity)
    if pair.second:  # The act may ask for a higher rank, once it has loaded what that depends on.
        pair.check(store.keys, grounds.request, Seconders("colleague", first.venue_id))
        if account_id:
            await identification.identify_alone(store, first, account_id, override.identity)
    return grounds


def as_requested(identity: Identity) -> dict[str, str | None]:
    return {name: value and str(value) for name, value in asdict(identity).items()}


@dataclass(kw_only=True)
class _NewOverride:
    kind: str
    subject: str
    staff_id: int
    second_staff_id: int
    reason: str
    identity_box: bytes
    transaction_id: int | None


_INSERT = Write[_NewOverride](
    """INSERT INTO overrides (kind, subject, staff_id, second_staff_id, reason, identity_box, transaction_id)
       VALUES ($kind, $subject, $staff_id, $second_staff_id, $reason, $identity_box, $transaction_id)"""
)


def record(
    plan: Plan,
    grounds: Grounds,
    transaction_id: int | None = None,
    /,
    *,
    rank: Rank = "colleague",
    **about: object,
) -> None:
    """It refuses without a second person of this rank."""
    first, act, subject, reason = grounds.pair.first, grounds.act, grounds.subject, grounds.reason
    second = grounds.pair.require(plan, grounds.request, Seconders(rank, first.venue_id))
    box = grounds.identity.encrypted(plan.keys, subject)
    row = _NewOverride(
        kind=act,
        subject=subject,
        staff_id=first.id,
        second_staff_id=second.id,
        reason=reason,
        identity_box=box,
        transaction_id=transaction_id,
    )
    plan.write(_INSERT(row))
    trail.record(
        plan, act, first.actor, first.venue_id, subject=subject, second=second.actor, reason=reason, **about
    )
