"""Names are stored only encrypted. These keyed values let the database pick the few rows that are worth opening."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from hashlib import shake_128
from typing import NamedTuple

from fairhall._internal.people import names
from fairhall._internal.people.identities import Identity
from fairhall._internal.people.pacing import paced
from fairhall._internal.store.secrets.keys import Keys

_BITS = 63
"""Of a `bigint`, without its sign."""
_SIGN = -(2**_BITS)
_SLOTS = {
    slot: place
    for place, slot in enumerate(
        (letter, repeat)
        for repeat, letters in enumerate(
            ("abcdfghijklmnopqrstuvwxyz", "abcdghiklmnoprstuy", "adhilmnorst", "aino", "a")
        )
        for letter in letters
    )
}
"""A place for the first of each letter in a name, and for the later ones of common letters. Others are not counted."""


class SearchKeys(NamedTuple):
    born_digest: bytes | None
    number_digest: bytes | None
    letters: int
    """A bit for each letter of the name. Which bit depends on the key file and the date of birth."""
    words: int
    """The same for each word. It is negative if the name starts with an initial."""


Columns = tuple[list[bytes | None], list[bytes | None], list[int], list[int]]


def of(keys: Keys, person: Identity) -> SearchKeys:
    number = number_digest(keys, person.plain_number) if person.plain_number else None
    if person.born_on is None:
        return SearchKeys(None, number, letters=0, words=0)
    name, secret = names.outline(person.name), keys.digest("outline", person.born_on.isoformat())
    bits = sorted(range(_BITS), key=shake_128(secret).digest(_BITS).__getitem__)
    slots = ((letter, repeat) for letter, count in Counter(name.letters).items() for repeat in range(count))
    words = _mask(shake_128(secret + word.encode()).digest(1)[0] for word in name.words)
    return SearchKeys(
        born_digest=born_digest(keys, person.born_on),
        number_digest=number,
        letters=_mask(bits[_SLOTS[slot]] for slot in slots if slot in _SLOTS),
        words=words | _SIGN if name.starts_with_initial else words,
    )


async def columns(keys: Keys, people: Sequence[Identity]) -> Columns:
    """The parameters of `candidates_sql`."""
    found = [of(keys, person) async for person in paced(people)]
    return (
        [one.born_digest for one in found],
        [one.number_digest for one in found],
        [one.letters for one in found],
        [one.words for one in found],
    )


def candidates_sql(table: str) -> str:
    """Pairs each person in `$1` to `$4`, by their `position` from 1, with each row of the table that may be theirs.

    The test of the names is the one that `names.Outline` allows.
    """
    has_mine, has_theirs = (
        f"bit_count(({lacking})::bit(64)) <= {names.MOST_SLIPS}"
        for lacking in ("own_letters & ~letters", "letters & ~own_letters")
    )
    return f"""unnest($1::bytea[], $2::bytea[], $3::bigint[], $4::bigint[]) WITH ORDINALITY
            sought (born, number, own_letters, own_words, position)
        CROSS JOIN LATERAL (
            SELECT id FROM {table} WHERE born_digest = born AND CASE WHEN words & own_words = 0
                THEN {has_mine} AND {has_theirs} ELSE {has_mine} OR {has_theirs} OR words | own_words < 0 END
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
