"""Alerts: what someone must look into. Each stands until it is cleared with a note."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from fairhall._internal.games import GAMES
from fairhall._internal.ledger import totals
from fairhall._internal.ledger.totals import Scope
from fairhall._internal.money import dollars, percent
from fairhall._internal.refusals import NotFound
from fairhall._internal.store import clock, trail
from fairhall._internal.store.alerts import sound
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader
from fairhall._internal.time_limits import LONG
from fairhall._internal.venues import venues
from fairhall._internal.venues.staff import Staff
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


async def listed(db: Reader, waiting: bool, before: int, limit: int) -> list[Alert]:
    rows = await db.fetch(
        """SELECT a.id, at, kind, sentence, name, note FROM alerts a LEFT JOIN staff s ON s.id = cleared_by
           WHERE (cleared_at IS NULL) = $1 AND a.id < $2 ORDER BY a.id DESC LIMIT $3""",
        waiting,
        before or 2**62,
        limit,
    )
    return [Alert(alert_id, OPERATOR.local(at), *rest) for alert_id, at, *rest in rows]


async def clear(store: Store, member: Staff, alert_id: int, note: str) -> None:
    async with store.transaction() as tx:
        kind = await tx.fetchval(
            """UPDATE alerts SET cleared_by = $2, cleared_at = steady_clock(), note = $3
               WHERE id = $1 AND cleared_at IS NULL RETURNING kind""",
            alert_id,
            member.id,
            note,
        )
        if kind is None:
            raise NotFound("unknown-alert", "That alert is no longer standing.")
        await trail.record(tx, "alert-cleared", member.actor, None, alert=kind, note=note)


async def job(tx: Tx, store: Store, _: int) -> datetime:
    now = await clock.now(tx)
    today = OPERATOR.business_day(now)
    await allow_idling(tx, LONG.node)  # It waits on the snapshot.
    async with store.snapshot() as snapshot:
        for days in _WINDOWS:
            scope = Scope(today - timedelta(days=days))
            await _watch_returns(tx, snapshot, store, scope)
            await _watch_retailers(tx, snapshot, scope)
    return now + _EVERY


async def _watch_returns(tx: Tx, snapshot: Tx, store: Store, scope: Scope) -> None:
    period = await totals.period(snapshot, scope)
    for game in GAMES.values():
        for part in await game.accounting.performance(snapshot, store, period):
            if part.band_cents and not part.is_within_band:
                low, high = (percent(edge, part.stakes_cents) for edge in part.band_cents)
                sentence = (
                    f"{game.title}, {part.part}, has returned {percent(part.prizes_cents, part.stakes_cents)} of "
                    f"{dollars(part.stakes_cents)} since {scope.first}. Its band is {low} to {high}."
                )
                await sound(tx, "return-outside-band", f"{game.name} {part.part}", sentence, _QUIET)


async def _watch_retailers(tx: Tx, snapshot: Tx, scope: Scope) -> None:
    for game in GAMES.values():
        for venue_id, luck in (
            await game.accounting.luck(snapshot, scope) if game.accounting.luck else {}
        ).items():
            if (
                luck.winning_shares > luck.most_shares
                and (venue := await venues.get(tx, venue_id)).kind == "retailer"
            ):
                sentence = (
                    f"At {venue.name}, {luck.winning_shares:,} of {luck.shares:,} shares have won since {scope.first}. "
                    f"Chance gives about {luck.expected_shares:,.0f}, and seldom over {luck.most_shares:,.0f}."
                )
                await sound(tx, "retailer-wins-too-often", str(venue_id), sentence, _QUIET)
