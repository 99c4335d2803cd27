"""Alerts: what someone must look into. Each stands until it is cleared with a note."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from fairhall._internal.ledger import totals
from fairhall._internal.ledger.totals import Scope
from fairhall._internal.money import dollars, percent
from fairhall._internal.office.safeguarding import RECOVERED
from fairhall._internal.refusals import Forbidden, NotFound
from fairhall._internal.rounds.catalogue import GAMES
from fairhall._internal.staff import independence, safeguards
from fairhall._internal.staff.members import Role, Staff
from fairhall._internal.store import locks, trail
from fairhall._internal.store.alerts import raise_alert
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.locks import Kind, Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write
from fairhall._internal.time_limits import LONG
from fairhall._internal.venues import venues
from fairhall._internal.venues.venues import OPERATOR

JOB = "watch"

_EVERY = timedelta(hours=1)
_WINDOWS = (1, 30)
_QUIET = timedelta(days=1)  # Or the same figures would sound it again within an hour of its being cleared.


@dataclass(frozen=True)
class Alert:
    id: int
    at: datetime
    kind: str
    sentence: str
    cleared_by: str | None
    note: str | None


_LISTED = Query[Alert, bool, int, int](
    """SELECT a.id, at, kind, sentence, name AS cleared_by, note FROM alerts a LEFT JOIN staff s ON s.id = a.cleared_by
       WHERE (cleared_at IS NULL) = $1 AND a.id < $2 ORDER BY a.id DESC LIMIT $3"""
)


class _Standing(NamedTuple):
    kind: str
    staff_ids: list[int]


_STANDING = Query[_Standing, int]("SELECT kind, staff_ids FROM alerts WHERE id = $1 AND cleared_at IS NULL")
_CLEAR = Write[int, int, datetime, str](
    "UPDATE alerts SET cleared_by = $2, cleared_at = $3, note = $4 WHERE id = $1"
)


async def listed(db: Reader, waiting: bool, before: int, limit: int) -> list[Alert]:
    found = await db.all(_LISTED(waiting, before or 2**62, limit))
    return [replace(alert, at=OPERATOR.local(alert.at)) for alert in found]


@dataclass(frozen=True)
class Clear(Command[str, None]):
    member: Staff
    alert_id: int
    note: str

    def locks(self) -> list[Lock]:
        return [locks.exclusive(Kind.REQUEST, f"alert {self.alert_id}")]

    async def load(self, tx: Loader) -> str:
        is_safeguarded, is_auditor = await safeguards.are_on(tx), self.member.role is Role.AUDITOR
        if is_auditor and not is_safeguarded:
            raise Forbidden("not-allowed", "An auditor clears alerts only under the safeguards.")
        if (alert := await tx.first(_STANDING(self.alert_id))) is None:
            raise NotFound("unknown-alert", "That alert is no longer standing.")
        if is_safeguarded and await independence.could_be_any_of(tx, self.member, alert.staff_ids):
            raise Forbidden(
                "own-alert",
                "This alert is about your own act, or that of a login which you alone made. "
                "Another administrator or an auditor must clear it.",
            )
        # Any administrator may be the one who had the key file.
        if is_safeguarded and alert.kind == RECOVERED and not is_auditor:
            raise Forbidden("auditor-needed", "Only an auditor can clear this alert.")
        return alert.kind

    def decide(self, kind: str, plan: Plan) -> None:
        plan.write(_CLEAR(self.alert_id, self.member.id, plan.now, self.note))
        trail.record(plan, "alert-cleared", self.member.actor, None, alert=kind, note=self.note)


class _Oddity(NamedTuple):
    kind: str
    subject: str
    sentence: str


class Watch(Command[list[_Oddity], datetime]):
    """Compare what has been won lately with what chance would give."""

    async def load(self, tx: Loader) -> list[_Oddity]:
        today, found = OPERATOR.business_day(tx.now), []
        await tx.allow_idling(LONG.node)  # It waits on the snapshot.
        async with tx.store.snapshot() as snapshot:
            for days in _WINDOWS:
                scope = Scope(today - timedelta(days=days))
                found += [odd async for odd in _odd_returns(snapshot, tx.store, scope)]
                found += [odd async for odd in _lucky_retailers(snapshot, scope)]
        return found

    def decide(self, found: list[_Oddity], plan: Plan) -> datetime:
        for odd in found:
            raise_alert(plan, *odd, _QUIET)
        return plan.now + _EVERY


async def _odd_returns(snapshot: Tx, store: Store, scope: Scope) -> AsyncIterator[_Oddity]:
    period = await totals.period(snapshot, scope)
    for game in GAMES.values():
        for part in await game.accounting.performance(snapshot, store, period):
            if part.band_cents and not part.is_within_band:
                low, high = (percent(edge, part.stakes_cents) for edge in part.band_cents)
                sentence = (
                    f"{game.title}, {part.part}, has returned {percent(part.prizes_cents, part.stakes_cents)} of "
                    f"{dollars(part.stakes_cents)} since {scope.first}. Its band is {low} to {high}."
                )
                yield _Oddity("return-outside-band", f"{game.name} {part.part}", sentence)


async def _lucky_retailers(snapshot: Tx, scope: Scope) -> AsyncIterator[_Oddity]:
    for game in GAMES.values():
        fared = await game.accounting.luck(snapshot, scope) if game.accounting.luck else {}
        for venue_id, luck in fared.items():
            if luck.winning_shares <= luck.most_shares:
                continue
            if (venue := await venues.get(snapshot, venue_id)).kind == "retailer":
                sentence = (
                    f"At {venue.name}, {luck.winning_shares:,} of {luck.shares:,} shares have won since {scope.first}. "
                    f"Chance gives about {luck.expected_shares:,.0f}, and seldom over {luck.most_shares:,.0f}."
                )
                yield _Oddity("retailer-wins-too-often", str(venue_id), sentence)
