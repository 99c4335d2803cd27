"""A copy of what is held about a player: one account's for its own player, or all under a name that ID has proved."""

import asyncio
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import NamedTuple

from fairhall._internal.accounts import lookups, protection
from fairhall._internal.accounts.protection import Protection
from fairhall._internal.accounts.seats import Seat
from fairhall._internal.ledger import chart, reading
from fairhall._internal.office import erasure
from fairhall._internal.people import exclusions, holders, identities, names, personal_columns
from fairhall._internal.people.exclusions import RegisterEntry
from fairhall._internal.people.identities import Holder, Identity
from fairhall._internal.people.names import Match
from fairhall._internal.people.personal_columns import IdColumn, StoredId
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import clock, throttle, trail
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.keys import Keys
from fairhall._internal.store.sql import Query
from fairhall._internal.venues.venues import OPERATOR, Venue

_PAGE = 2000


@dataclass(frozen=True)
class AccountEvent:
    at: datetime
    kind: str
    venue: str | None
    address: str | None


@dataclass(frozen=True)
class IdShown:
    at: datetime
    occasion: str
    name: str
    document: str
    born_on: date | None


@dataclass(frozen=True)
class AccountCopy:
    account_number: str
    username: str | None
    holder: Holder | None
    opened_at: datetime
    closed_at: datetime | None
    protection: Protection
    statement: list[reading.Line]
    history: list[AccountEvent]


@dataclass(frozen=True)
class DataCopy:
    made_at: datetime
    accounts: list[AccountCopy]
    ids_shown: list[IdShown]
    register_entries: list[RegisterEntry]


class _Account(NamedTuple):
    number: str
    username: str | None
    opened_at: datetime
    closed_at: datetime | None
    venue: Venue


_ACCOUNT = Query[_Account, int](
    """SELECT number, username, opened_at, closed_at, v AS venue FROM accounts a JOIN venues v ON v.id = venue_id
       LEFT JOIN web_players ON account_id = a.id WHERE a.id = $1"""
)
_HISTORY = Query[AccountEvent, int](
    """SELECT at, t.kind, v.name AS venue, substring(actor FROM '^address:(.*)') AS address
       FROM trail t LEFT JOIN venues v ON v.id = venue_id WHERE about = 'account:' || $1::bigint ORDER BY t.id DESC"""
)
_IDS_OF_ACCOUNT = {
    personal_columns.OVERRIDES: Query[StoredId, int](
        """SELECT at, subject, identity_box FROM overrides
           WHERE subject = (SELECT 'account ' || number FROM accounts WHERE id = $1) AND identity_box <> ''"""
    ),
    personal_columns.CASH: Query[StoredId, int](
        """SELECT at, 'cash ' || transaction_id AS subject, identity_box FROM cash_moves
           WHERE account_id = $1 AND is_id_shown AND identity_box <> ''"""
    ),
}


async def of_own_account(store: Store, seat: Seat) -> DataCopy:
    """Anyone can register in another's name, so it has nothing that is held under the name alone."""
    await throttle.spend(store, throttle.Limit(f"copying {seat.actor}", 5, 60, forgiven_by_success=False))
    await trail.record_alone(store, "data-copied", seat.actor, seat.venue.id, account_id=seat.account_id)
    async with store.snapshot() as tx:
        shown = [
            _shown(column, row, Identity.decrypted(store.keys, row.subject, row.identity_box))
            for column, query in _IDS_OF_ACCOUNT.items()
            for row in await tx.all(query(seat.account_id))
        ]
        account = await _account(tx, store.keys, seat.account_id)
        return DataCopy(OPERATOR.local(await clock.now(tx)), [account], shown, [])


async def of_person(store: Store, member: Staff, proof: Identity, born_on: date) -> DataCopy:
    """An ID on record is theirs if it has their name, and their date of birth or the number of this ID."""

    def is_theirs(name: str) -> bool:
        return names.compare(name, proof.name) is Match.SAME

    def sift(column: IdColumn, rows: list[StoredId]) -> list[IdShown]:
        read = ((row, Identity.decrypted(store.keys, row.subject, row.identity_box)) for row in rows)
        return [
            _shown(column, row, one)
            for row, one in read
            if (one.born_on == born_on or names.plain(one.number) == names.plain(proof.number))
            and is_theirs(one.name)
        ]

    async with store.snapshot() as tx:
        web = [
            one.id for one in await holders.born_on(tx, store.keys, [born_on]) if is_theirs(one.holder.name)
        ]
        entries = [
            one for one in await exclusions.born_on(tx, store.keys, [born_on]) if is_theirs(one.person.name)
        ]
        shown = []
        for column in (one for one in erasure.columns() if isinstance(one, IdColumn)):
            async for rows in tx.pages(column.candidates(identities.born_digest(store.keys, born_on)), _PAGE):
                shown += await asyncio.to_thread(sift, column, rows)
        accounts = [await _account(tx, store.keys, account_id) for account_id in web]
        copy = DataCopy(OPERATOR.local(await clock.now(tx)), accounts, shown, entries)
    for account_id in web or [0]:
        await lookups.note(
            store, member, account_id or None, subject="A copy of a person's data", shown=proof.masked
        )
    return copy


def _shown(column: IdColumn, row: StoredId, identity: Identity) -> IdShown:
    return IdShown(OPERATOR.local(row.at), column.occasion, identity.name, identity.masked, identity.born_on)


async def _account(tx: Tx, keys: Keys, account_id: int) -> AccountCopy:
    number, username, opened_at, closed_at, venue = await tx.one(_ACCOUNT(account_id))
    web, ledger = await holders.of(tx, keys, account_id), chart.player(account_id)
    lines: list[reading.Line] = []
    while page := await reading.statement(tx, ledger, venue.zone, lines[-1].line if lines else None, _PAGE):
        lines += page
    return AccountCopy(
        number,
        username,
        web.holder if web else None,
        venue.local(opened_at),
        closed_at and venue.local(closed_at),
        await protection.read(tx, account_id, venue, await clock.now(tx)),
        lines,
        [replace(event, at=venue.local(event.at)) async for event in tx.stream(_HISTORY(account_id))],
    )
