"""Names are stored only encrypted. These keyed values let the database pick the few rows that are worth opening."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from hashlib import shake_128
from typing import NamedTuple

from fairhall._internal.people import names
from fairhall._internal.people.identities import Identity
from fairhall._internal.people.pacing import paced
from fairhall._internal.store.keys import Keys

_BITS = 63
"""Of a `bigint`, without its sign."""
_ALPHABET = "abcdefghijklmnopqrstuvwxyz0123456789"
_REPEATS = 6


class SearchKeys(NamedTuple):
    born_digest: bytes | None
    number_digest: bytes | None
    letters: int
    """A bit for each letter of the name. Which bit depends on the key file and the date of birth."""


Columns = tuple[list[bytes | None], list[bytes | None], list[int]]


def of(keys: Keys, person: Identity) -> SearchKeys:
    number = number_digest(keys, person.plain_number) if person.plain_number else None
    if person.born_on is None:
        return SearchKeys(None, number, 0)
    places = shake_128(keys.digest("letters", person.born_on.isoformat())).digest(len(_ALPHABET) * _REPEATS)
    letters = _mask(
        places[_ALPHABET.index(letter) * _REPEATS + repeat]
        for letter, count in Counter(names.letters(person.name)).items()
        for repeat in range(min(count, _REPEATS))
    )
    return SearchKeys(born_digest(keys, person.born_on), number, letters)


async def columns(keys: Keys, people: Sequence[Identity]) -> Columns:
    """The parameters of `candidates_sql`."""
    found = [of(keys, person) async for person in paced(people)]
    return (
        [one.born_digest for one in found],
        [one.number_digest for one in found],
        [one.letters for one in found],
    )


def candidates_sql(table: str) -> str:
    """Pairs each person in `$1` to `$3`, by their `position` from 1, with each row of the table that may be theirs."""
    return f"""unnest($1::bytea[], $2::bytea[], $3::bigint[]) WITH ORDINALITY sought (born, number, mask, position)
        CROSS JOIN LATERAL (
            SELECT id FROM {table} WHERE born_digest = born AND least(
                bit_count((letters & ~mask)::bit(64)), bit_count((mask & ~letters)::bit(64))
            ) <= {names.MOST_SLIPS}
            UNION SELECT id FROM {table} WHERE number_digest = number
        ) candidate JOIN {table} USING (id)"""


def born_digest(keys: Keys, born_on: date) -> bytes:
    return keys.digest("born", born_on.isoformat())


def number_digest(keys: Keys, number: str) -> bytes:
    return keys.digest("id number", names.plain(number))


def prefixes(keys: Keys, name: str) -> int:
    """A bit for each start of each word. What is typed into a search has no bit that the name lacks."""
    starts = {word[:length] for word in names.words(name) for length in range(2, min(len(word), 5) + 1)}
    return _mask(keys.digest("prefix", start)[0] for start in starts)


def _mask(places: Iterable[int]) -> int:
    return sum({1 << place % _BITS for place in places})
