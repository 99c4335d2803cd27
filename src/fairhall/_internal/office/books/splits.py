"""The split of a hall's net among the operator, the hall and charities."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter

from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write

Party = Literal["operator", "hall", "charity"]

WHOLE = 10_000


@dataclass(frozen=True)
class SplitShare:
    party: Party
    name: str
    rate: int
    """In basis points of the net."""


@dataclass(frozen=True)
class SplitVersion:
    version: int
    first_day: date
    shares: list[SplitShare]


@dataclass(frozen=True)
class SplitPart:
    """The days of an invoice that fell under one version."""

    version: int
    first_day: date
    last_day: date
    net_cents: int
    loss_before_cents: int
    """A loss is not shared. It is taken from the next net, so no charity is ever asked for money back."""
    loss_after_cents: int
    shares: list[SplitShare]
    shares_cents: list[int]


@dataclass(frozen=True)
class ShareStatement:
    party: Party
    name: str
    share_cents: int


def divide(cents: int, rates: Sequence[int]) -> list[int]:
    """Each share rounds down. The odd cents go to those that lost most by it, and among equals to the first."""
    shares = [cents * rate // WHOLE for rate in rates]
    most_lost = sorted(range(len(rates)), key=lambda place: -(cents * rates[place] % WHOLE))
    for place in most_lost[: cents - sum(shares)]:
        shares[place] += 1
    return shares


def parts(
    versions: Sequence[SplitVersion], nets: Mapping[date, int], first: date, last: date, loss: int
) -> list[SplitPart]:
    """Days before the first version are the operator's alone, and are left out."""

    def in_force(day: date) -> SplitVersion | None:
        return max(
            (one for one in versions if one.first_day <= day), key=lambda one: one.version, default=None
        )

    found = []
    for version, run in groupby(
        (first + timedelta(days) for days in range((last - first).days + 1)), in_force
    ):
        if version:
            days = list(run)
            net = sum(nets.get(day, 0) for day in days)
            divided, left = (
                divide(max(0, net - loss), [share.rate for share in version.shares]),
                max(0, loss - net),
            )
            found.append(
                SplitPart(
                    version=version.version,
                    first_day=days[0],
                    last_day=days[-1],
                    net_cents=net,
                    loss_before_cents=loss,
                    loss_after_cents=left,
                    shares=version.shares,
                    shares_cents=divided,
                )
            )
            loss = left
    return found


def statements(split: Sequence[SplitPart]) -> list[ShareStatement]:
    totals: Counter[tuple[Party, str]] = Counter()
    for part in split:
        for share, cents in zip(part.shares, part.shares_cents, strict=True):
            totals[share.party, share.name] += cents
    return [ShareStatement(*who, cents) for who, cents in totals.items()]


class _Row(NamedTuple):
    version: int
    first_day: date
    shares: Any


SHARES = TypeAdapter(list[SplitShare])
_VERSIONS = Query[_Row, int](
    "SELECT version, first_day, shares FROM split_versions WHERE venue_id = $1 ORDER BY 1 DESC"
)
_ADD = Write[int, int, date, Any](
    "INSERT INTO split_versions (venue_id, version, first_day, shares) VALUES ($1, $2, $3, $4)"
)


async def versions(db: Reader, venue_id: int) -> list[SplitVersion]:
    """Newest first."""
    return [
        SplitVersion(*row[:2], SHARES.validate_python(row.shares))
        for row in await db.all(_VERSIONS(venue_id))
    ]


def add(plan: Plan, venue_id: int, new: SplitVersion) -> None:
    plan.write(_ADD(venue_id, new.version, new.first_day, SHARES.dump_python(new.shares)))
