"""The people in whose names web accounts are registered. Anyone can register in another's name."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from fairhall._internal.people import identities, search_keys
from fairhall._internal.people.identities import Holder, Identity
from fairhall._internal.people.pacing import paced
from fairhall._internal.store.pipeline import Loader, Step
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.secrets.keys import Keys
from fairhall._internal.store.sql import Query


@dataclass(frozen=True)
class WebAccount:
    id: int
    number: str
    holder: Holder
    closed_at: datetime | None
    is_funded: bool


class _Row(NamedTuple):
    id: int
    number: str
    holder_box: bytes
    closed_at: datetime | None
    is_funded: bool


_SELECT = """SELECT id, number, holder_box, closed_at,
                    EXISTS (SELECT FROM ledger_balances WHERE account = 'player:' || id) AS is_funded
             FROM web_players JOIN accounts ON id = account_id WHERE holder_box <> '' AND"""
_BY_ID = Query[_Row, int](f"{_SELECT} id = $1")
# Those who registered before schema 0011 may have no digest.
_BORN = Query[_Row, bytes](f"{_SELECT} (born_digest = $1 OR born_digest IS NULL) ORDER BY id")


def encrypt(keys: Keys, account_id: int, holder: Holder) -> bytes:
    return holder.encrypted(keys, f"holder {account_id}")


def decrypt(keys: Keys, account_id: int, box: bytes) -> Holder:
    return Holder.decrypted(keys, f"holder {account_id}", box)


async def of(db: Reader, keys: Keys, account_id: int) -> WebAccount | None:
    row = await db.first(_BY_ID(account_id))
    return _read(keys, row) if row else None


async def born_on(db: Reader, keys: Keys, day: date) -> list[WebAccount]:
    rows = await db.all(_BORN(search_keys.born_digest(keys, day)))
    found = [_read(keys, row) async for row in paced(rows)]
    return [account for account in found if account.holder.born_on == day]


async def matching_holder(tx: Loader, account: WebAccount, shown: Identity) -> Step[None]:
    recorded = Identity.without_document(account.holder)
    whose, sentence = (
        f"the holder of account {account.number}",
        "That is not the ID of this account's holder.",
    )
    return await identities.matching(tx, recorded, shown, whose, sentence, account_id=account.id)


def _read(keys: Keys, row: _Row) -> WebAccount:
    return WebAccount(
        id=row.id,
        number=row.number,
        holder=decrypt(keys, row.id, row.holder_box),
        closed_at=row.closed_at,
        is_funded=row.is_funded,
    )
