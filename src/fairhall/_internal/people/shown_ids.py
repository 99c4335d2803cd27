"""The IDs that staff have seen for each account. They are what ties an account to a person."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from fairhall._internal.people import names, search_keys
from fairhall._internal.people.identities import Identity
from fairhall._internal.people.name_doubts import Asker
from fairhall._internal.people.names import Match
from fairhall._internal.people.pacing import paced
from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.secrets.keys import Keys
from fairhall._internal.store.sql import Query, Write


@dataclass(frozen=True)
class ShownId:
    account_id: int
    person: Identity
    """It has no document if a counter only confirmed a web account's name and date of birth."""
    seen_by: Asker
    is_web: bool
    is_open: bool = True


class _Row(NamedTuple):
    position: int
    id: int
    account_id: int
    identity_box: bytes
    staff_id: int
    venue_id: int | None
    is_web: bool
    is_open: bool


_COLUMNS = """shown_ids.id, account_id, identity_box, staff_id, shown_ids.venue_id,
              a.kind = 'web' AS is_web, a.closed_at IS NULL AS is_open"""
_WITH_ACCOUNT = "JOIN (SELECT id, kind, closed_at FROM accounts) a ON a.id = account_id"
_OF_ACCOUNT = Query[_Row, int](
    f"""SELECT 0 AS position, {_COLUMNS} FROM shown_ids {_WITH_ACCOUNT}
        WHERE account_id = $1 AND identity_box <> '' ORDER BY shown_ids.id"""
)
_CANDIDATES = Query[_Row, list[bytes | None], list[bytes | None], list[int], list[int]](
    f"SELECT position, {_COLUMNS} FROM {search_keys.candidates_sql('shown_ids')} {_WITH_ACCOUNT}"
)
_NAMES_OF_NUMBER = Query[_Row, bytes](
    f"""SELECT DISTINCT ON (digest) 0 AS position, {_COLUMNS} FROM shown_ids {_WITH_ACCOUNT}
        WHERE number_digest = $1 ORDER BY digest"""
)


@dataclass(kw_only=True)
class _NewShownId:
    account_id: int
    identity_box: bytes
    digest: bytes
    born_digest: bytes | None
    number_digest: bytes | None
    letters: int
    words: int
    at: datetime
    staff_id: int
    venue_id: int | None


_INSERT = Write[_NewShownId](
    """INSERT INTO shown_ids (
           account_id, identity_box, digest, born_digest, number_digest, letters, words, at, staff_id, venue_id
       ) VALUES ($account_id, $identity_box, $digest, $born_digest, $number_digest, $letters, $words, $at,
           $staff_id, $venue_id) ON CONFLICT (account_id, digest) DO NOTHING"""
)


def spelling(person: Identity) -> str:
    """It is equal for two showings of one ID."""
    return f"{' '.join(sorted(names.words(person.name)))}\n{person.born_on}\n{person.plain_number}"


def insert(plan: Plan, shown: ShownId, at: datetime) -> None:
    box = shown.person.encrypted(plan.keys, f"shown for {shown.account_id}")
    digest, found_by = (
        plan.keys.digest("shown id", spelling(shown.person)),
        search_keys.of(plan.keys, shown.person),
    )
    row = _NewShownId(
        account_id=shown.account_id,
        identity_box=box,
        digest=digest,
        born_digest=found_by.born_digest,
        number_digest=found_by.number_digest,
        letters=found_by.letters,
        words=found_by.words,
        at=at,
        staff_id=shown.seen_by.staff_id,
        venue_id=shown.seen_by.venue_id,
    )
    plan.write(_INSERT(row))


async def of_account(db: Reader, keys: Keys, account_id: int) -> list[ShownId]:
    """The earliest first."""
    return [_read(keys, row) for row in await db.all(_OF_ACCOUNT(account_id))]


def owner(of_one_account: Sequence[ShownId]) -> ShownId | None:
    """The first to show ID for it, since a later one may be a friend's who cashed it out. A document is preferred."""
    dated = [shown for shown in of_one_account if shown.person.born_on]
    return min(dated, key=lambda shown: not shown.person.number, default=None)


async def aliases(db: Reader, keys: Keys, person: Identity) -> list[Identity]:
    """This person, and then each other name or date of birth with which their document has been shown."""
    number = person.plain_number
    rows = await db.all(_NAMES_OF_NUMBER(search_keys.number_digest(keys, number))) if number else []
    others = [_read(keys, row).person async for row in paced(rows)]
    return [
        person,
        *(one for one in others if spelling(one) != spelling(person) and person.compare(one) is Match.SAME),
    ]


async def alike(db: Reader, keys: Keys, people: Sequence[Identity]) -> list[list[tuple[ShownId, Match]]]:
    """For each of the people, the IDs that are theirs or may be, on accounts that are open or closed."""
    found: list[list[tuple[ShownId, Match]]] = [[] for _ in people]
    opened: dict[int, ShownId] = {}
    rows = await db.all(_CANDIDATES(*await search_keys.columns(keys, people))) if people else []
    async for row in paced(rows):
        if row.id not in opened:
            opened[row.id] = _read(keys, row)
        shown, place = opened[row.id], row.position - 1
        if (match := people[place].compare(shown.person)) is not Match.DIFFERENT:
            found[place].append((shown, match))
    return found


async def with_same_document(
    db: Reader, keys: Keys, people: Collection[Identity]
) -> dict[Identity, list[ShownId]]:
    """For each of the people who has a document, wherever else it has been shown."""
    documented = list({person for person in people if person.plain_number})
    return {
        person: [
            shown
            for shown, match in found
            if match is Match.SAME and shown.person.plain_number == person.plain_number
        ]
        for person, found in zip(documented, await alike(db, keys, documented), strict=True)
    }


def _read(keys: Keys, row: _Row) -> ShownId:
    return ShownId(
        account_id=row.account_id,
        person=Identity.decrypted(keys, f"shown for {row.account_id}", row.identity_box),
        seen_by=Asker(row.staff_id, row.venue_id),
        is_web=row.is_web,
        is_open=row.is_open,
    )
