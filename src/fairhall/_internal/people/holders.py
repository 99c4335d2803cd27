"""The people who hold web accounts, found by their dates of birth."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from fairhall._internal.people import identities
from fairhall._internal.people.identities import Holder, Identity, born_digest
from fairhall._internal.store.keys import Keys
from fairhall._internal.store.pipeline import Command, Loader, Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import BulkWrite, Query

JOB = "index-holders"

_AT_ONCE = 1000


@dataclass(frozen=True)
class WebAccount:
    id: int
    number: str
    holder: Holder
    closed_at: datetime | None
    is_funded: bool
    excluded_in_person: bool


class _Row(NamedTuple):
    id: int
    number: str
    holder_box: bytes
    closed_at: datetime | None
    is_funded: bool
    excluded_in_person: bool


_SELECT = """SELECT id, number, holder_box, closed_at,
                    EXISTS (SELECT FROM ledger_balances WHERE account = 'player:' || id) AS is_funded,
                    excluded_in_person
             FROM web_players JOIN accounts ON id = account_id WHERE holder_box <> '' AND"""
_BY_ID = Query[_Row, int](f"{_SELECT} id = $1")
_BORN = Query[_Row, Collection[bytes]](
    f"{_SELECT} (born_digest = ANY ($1) OR born_digest IS NULL) ORDER BY id"
)
_UNINDEXED = Query[_Row, int](f"{_SELECT} born_digest IS NULL LIMIT $1")
_INDEX = BulkWrite[int, bytes](
    """UPDATE web_players SET born_digest = new.digest FROM unnest($1::bigint[], $2::bytea[]) new (id, digest)
       WHERE account_id = new.id AND born_digest IS NULL"""
)


def encrypt(keys: Keys, account_id: int, holder: Holder) -> bytes:
    return holder.encrypted(keys, f"holder {account_id}")


def decrypt(keys: Keys, account_id: int, box: bytes) -> Holder:
    return Holder.decrypted(keys, f"holder {account_id}", box)


async def of(db: Reader, keys: Keys, account_id: int) -> WebAccount | None:
    row = await db.first(_BY_ID(account_id))
    return _read(keys, row) if row else None


async def born_on(db: Reader, keys: Keys, days: Collection[date]) -> list[WebAccount]:
    found = [_read(keys, row) for row in await db.all(_BORN([born_digest(keys, day) for day in days]))]
    return [account for account in found if account.holder.born_on in days]


async def require_own_id(tx: Loader, account: WebAccount, shown: Identity) -> None:
    recorded = Identity(account.holder.name, "", "", account.holder.born_on)
    whose, sentence = (
        f"the holder of account {account.number}",
        "That is not the ID of this account's holder.",
    )
    await identities.require_match(tx, recorded, shown, whose, sentence, account_id=account.id)


def _read(keys: Keys, row: _Row) -> WebAccount:
    return WebAccount(row.id, row.number, decrypt(keys, row.id, row.holder_box), *row[3:])


class Index(Command[list[_Row], datetime | None]):
    """For those who registered under release 0.1.0. Until it is done, every search reads all of them."""

    async def load(self, tx: Loader) -> list[_Row]:
        return await tx.all(_UNINDEXED(_AT_ONCE))

    def decide(self, rows: list[_Row], plan: Plan) -> datetime | None:
        for row in rows:
            plan.write(_INDEX(row.id, born_digest(plan.keys, _read(plan.keys, row).holder.born_on)))
        return plan.now if len(rows) == _AT_ONCE else None
