"""An account as a counter sees it."""

from dataclasses import dataclass, field
from datetime import date, datetime

from fairhall._internal.accounts import holds, lapsing, numbers, web_players
from fairhall._internal.accounts.accounts import AccountKind, Presented
from fairhall._internal.accounts.web_players import Holder
from fairhall._internal.money import Cents
from fairhall._internal.store.database import Store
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
    unfinished: list[str] = field(default_factory=list)
    """A sentence for each game that may yet change the balance. Only a look-up at a counter has them."""


async def of(store: Store, presented: Presented) -> Summary:
    return await by_id(store, presented.venue, presented.id)


async def by_id(store: Store, venue: Venue, account_id: int) -> Summary:
    return (await _select(store, venue, "a.id = $2", account_id))[0]


async def opened_on(store: Store, hall: Venue, day: date, after: int, limit: int) -> list[Summary]:
    """A day's open accounts, for a player who has lost the slip and its number with it."""
    where = (
        "a.venue_id = $2 AND a.opened_on = $3 AND a.closed_at IS NULL AND a.id > $4 ORDER BY a.id LIMIT $5"
    )
    return await _select(store, hall, where, hall.id, day, after, limit)


async def _select(store: Store, venue: Venue, where: str, *arguments: object) -> list[Summary]:
    rows = await store.pool.fetch(
        f"""SELECT a.*, b.balance_cents, s.last_digits, d.name AS terminal, w.holder_box,
                {lapsing.LAPSED_SQL} AS lapsed, a.excluded_until > steady_clock() AS excluded,
                {holds.HELD_SQL} AS held
            FROM accounts a
            LEFT JOIN slips s ON s.account_id = a.id AND s.replaced_at IS NULL
            LEFT JOIN ledger_balances b ON b.account = 'player:' || a.id
            LEFT JOIN web_players w ON w.account_id = a.id
            LEFT JOIN seats ON seats.account_id = a.id AND active_at > steady_clock() - $1::int * interval '1 second'
            LEFT JOIN devices d ON d.id = seats.device_id AND d.revoked_at IS NULL
            WHERE {where}""",
        store.settings.idle_seconds,
        *arguments,
    )
    return [
        Summary(
            row["id"],
            row["kind"],
            row["number"],
            Cents(row["balance_cents"] or 0),
            venue.local(row["opened_at"]),
            row["closed_at"] and venue.local(row["closed_at"]),
            row["last_digits"] and numbers.masked(row["last_digits"]),
            row["terminal"],
            row["holder_box"] and web_players.read_holder(store.keys, row["id"], row["holder_box"]),
            row["lapsed"],
            venue.local(row["excluded_until"]) if row["excluded"] else None,
            min(row["held"], row["balance_cents"] or 0),
        )
        for row in rows
    ]
