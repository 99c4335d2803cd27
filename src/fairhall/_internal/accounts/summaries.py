"""An account as a counter sees it."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import NamedTuple

from fairhall._internal.accounts import disputed_sums, lapsing, numbers
from fairhall._internal.accounts.accounts import EXCLUDED_SQL, AccountKind, Presented
from fairhall._internal.money import Cents
from fairhall._internal.people import registrants
from fairhall._internal.people.identities import Holder
from fairhall._internal.store.database import Store
from fairhall._internal.store.sql import Query
from fairhall._internal.venues.venues import Venue


@dataclass(frozen=True)
class Summary:
    id: int
    kind: AccountKind
    number: str
    balance_cents: Cents
    opened_at: datetime
    closed_at: datetime | None
    slip: str | None
    terminal: str | None
    """Where the player is signed in."""
    holder: Holder | None
    """Who registered a web account, to compare with their ID."""
    lapsed_cents: int
    excluded_until: datetime | None
    held_cents: int
    """Of the balance, what cannot be staked or cashed while a correction waits."""
    is_older_than_loss: bool
    unfinished: list[str] = field(default_factory=list)
    """A sentence for each game that may yet change the balance. Only a look-up at a counter has them."""


async def of(store: Store, presented: Presented) -> Summary:
    return await by_id(store, presented.venue, presented.id)


class _Row(NamedTuple):
    id: int
    kind: AccountKind
    number: str
    opened_at: datetime
    closed_at: datetime | None
    balance_cents: Cents
    last_digits: str | None
    terminal: str | None
    holder_box: bytes | None
    lapsed_cents: int
    excluded_until: datetime | None
    held_cents: int
    is_older_than_loss: bool


_SELECT = f"""
    SELECT a.id, a.kind, a.number, a.opened_at, a.closed_at, coalesce(b.balance_cents, 0) AS balance_cents,
           s.last_digits, d.name AS terminal, w.holder_box, {lapsing.LAPSED_SQL} AS lapsed_cents,
           {EXCLUDED_SQL} AS excluded_until,
           {disputed_sums.HELD_SQL} AS held_cents, a.is_older_than_loss
    FROM accounts a
    LEFT JOIN slips s ON s.account_id = a.id AND s.replaced_at IS NULL
    LEFT JOIN ledger_balances b ON b.account = 'player:' || a.id
    LEFT JOIN web_players w ON w.account_id = a.id
    LEFT JOIN seats ON seats.account_id = a.id AND active_at > steady_clock() - $1::int * interval '1 second'
    LEFT JOIN devices d ON d.id = seats.device_id AND d.revoked_at IS NULL"""
_BY_ID = Query[_Row, int, int](f"{_SELECT} WHERE a.id = $2")
_OPENED_ON = Query[_Row, int, int, date, int, int](
    f"{_SELECT} WHERE a.venue_id = $2 AND a.opened_on = $3 AND a.closed_at IS NULL AND a.id > $4 ORDER BY a.id LIMIT $5"
)


async def by_id(store: Store, venue: Venue, account_id: int) -> Summary:
    return _summary(store, venue, await store.pool.one(_BY_ID(store.settings.idle_seconds, account_id)))


async def opened_on(store: Store, hall: Venue, day: date, after: int, limit: int) -> list[Summary]:
    """A day's open accounts, for a player who has lost the slip and its number with it."""
    rows = await store.pool.all(_OPENED_ON(store.settings.idle_seconds, hall.id, day, after, limit))
    return [_summary(store, hall, row) for row in rows]


def _summary(store: Store, venue: Venue, row: _Row) -> Summary:
    return Summary(
        id=row.id,
        kind=row.kind,
        number=row.number,
        balance_cents=row.balance_cents,
        opened_at=venue.local(row.opened_at),
        closed_at=row.closed_at and venue.local(row.closed_at),
        slip=row.last_digits and numbers.masked(row.last_digits),
        terminal=row.terminal,
        holder=registrants.decrypt(store.keys, row.id, row.holder_box) if row.holder_box else None,
        lapsed_cents=row.lapsed_cents,
        excluded_until=row.excluded_until and venue.local(row.excluded_until),
        held_cents=min(row.held_cents, row.balance_cents),
        is_older_than_loss=row.is_older_than_loss,
    )
