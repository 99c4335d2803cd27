"""The close of a venue's business day. It is one transaction, so it is done once or not at all."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from pydantic import TypeAdapter

from fairhall._internal.accounts import accounts, lapsing
from fairhall._internal.games import GAMES
from fairhall._internal.ledger import chart, totals
from fairhall._internal.ledger.posting import Origin, Transaction, post
from fairhall._internal.ledger.totals import Scope
from fairhall._internal.office import chain
from fairhall._internal.refusals import Refusal
from fairhall._internal.store import clock, locks, trail
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader
from fairhall._internal.venues import offers, venues
from fairhall._internal.venues.staff import Staff
from fairhall._internal.venues.venues import Venue

JOB = "close"

_A_DAY = timedelta(days=1)


@dataclass(frozen=True)
class OpenGame:
    game: str
    round_id: int
    about: str
    stakes_cents: int


@dataclass(frozen=True)
class Sheet:
    """What is open at a venue, and what the close does or did with it."""

    games: list[OpenGame]
    tills: list[str]
    """The holders of tills that are not signed off."""
    balances: list[lapsing.Balance]
    """Of the hall accounts used that day."""


@dataclass(frozen=True)
class Day:
    venue: Venue
    business_day: date
    can_close: bool
    """False after an early close, until the next day has begun."""
    closes_itself_at: datetime
    sheet: Sheet


@dataclass(frozen=True)
class ClosedDay:
    id: int
    venue: Venue
    business_day: date
    at: datetime
    closed_by: str | None
    """Null when the day ran out."""
    sheet: Sheet
    checkpoint: str | None


_SHEET = TypeAdapter(Sheet)


async def present(store: Store, venue_id: int) -> Day:
    async with store.snapshot() as tx:
        venue, now = await venues.get(tx, venue_id), await clock.now(tx)
        day = await venue.open_day(tx, now)
        used = await lapsing.used_between(tx, venue_id, await locks.closed_through(tx, venue_id), day)
        sheet = await _sheet(tx, venue, day, used, await _open_games(tx, venue))
    return Day(venue, day, day == venue.business_day(now), venue.local(venue.day_starts(day + _A_DAY)), sheet)


async def close(store: Store, member: Staff, venue_id: int, day: date) -> ClosedDay:
    """A day that is already closed gives the same answer again."""
    venue = await venues.get(store.pool, member.reach(venue_id) or venue_id)
    now = await clock.now(store.pool)
    if day > venue.business_day(now):
        raise Refusal("day-not-begun", f"The business day {day} has not begun at {venue.name}.")
    if day > (await locks.closed_through(store.pool, venue_id) or Scope.first):
        if day < venue.business_day(now) - _A_DAY:
            raise Refusal(
                "day-is-over", f"The business day {day} is long over, and closes with the days after it."
            )
        await _require_tills_signed(store.pool, venue)
        async with store.transaction() as tx:
            await _refund_unplayed(tx, store, Origin(member.actor, now, day, venue_id))
        async with store.transaction() as tx:
            await _close(tx, venue, day, member)
    await chain.checkpoint(store)
    for closed in await _select(store.pool, "c.venue_id = $1 AND business_day = $2", venue_id, day):
        return closed
    raise Refusal("day-is-over", f"The business day {day} had no close of its own at {venue.name}.")


async def job(tx: Tx, store: Store, venue_id: int) -> datetime:
    """A day that nobody has closed closes as the next begins."""
    venue, now = await venues.get(tx, venue_id), await clock.now(tx)
    today = venue.business_day(now)
    if today - _A_DAY > (await locks.closed_through(tx, venue_id) or date.min):
        # Apart, because a game's lock comes after an account's.
        if await _refund_unplayed(tx, store, Origin("system", now, today - _A_DAY, venue_id)):
            return now
        await _close(tx, venue, today - _A_DAY, None)
    return venue.day_starts(today + _A_DAY)


async def listed(db: Reader, venue_id: int, before: int, limit: int) -> list[ClosedDay]:
    return await _select(
        db,
        "c.venue_id = $1 AND c.id < $2 ORDER BY business_day DESC LIMIT $3",
        venue_id,
        before or 2**62,
        limit,
    )


async def _close(tx: Tx, venue: Venue, day: date, member: Staff | None) -> None:
    await locking.take(tx, locking.Kind.VENUE_CLOSE, venue.id)
    closed = await locks.closed_through(tx, venue.id)
    if closed and closed >= day:
        return
    used = await lapsing.used_between(tx, venue.id, closed, day)
    await accounts.take_locks(tx, *used)
    games = await _open_games(tx, venue)  # Before the hold, which other venues' sales could queue behind.
    await locking.hold_off_task(tx, locking.Task.VENUE_TALLIES)
    await locks.hold(tx, venue.id)
    if member:
        await _require_tills_signed(tx, venue)
    if member and used != await lapsing.used_between(tx, venue.id, closed, day):
        raise Refusal("still-trading", "An account came into use as the day was closing. Close it again.")
    sheet, now = await _sheet(tx, venue, day, used, games), await clock.now(tx)
    actor = member.actor if member else "system"
    await lapsing.lapse(tx, Origin(actor, now, day, venue.id), sheet.balances)
    await _keep_commission(tx, venue, Origin(actor, now, day, venue.id))
    close_id, sheet_digest = await one(
        tx,
        """INSERT INTO closed_days (venue_id, business_day, at, staff_id, last_transaction_id, sheet)
           VALUES ($1, $2, $3, $4, $5, $6) RETURNING id, encode(sha256(convert_to(sheet::text, 'UTF8')), 'hex')""",
        venue.id,
        day,
        now,
        member and member.id,
        await locks.close(tx, venue.id, day),
        _SHEET.dump_python(sheet, mode="json"),
    )
    lapsed = sum(balance.lapsing_cents for balance in sheet.balances)
    await trail.record(
        tx,
        chain.DAY_CLOSED,
        actor,
        venue.id,
        close_id=close_id,
        day=str(day),
        lapsed_cents=lapsed,
        _sheet=sheet_digest,
        _tallies=await _tallies(tx, venue, day),
    )


async def _tallies(tx: Tx, venue: Venue, day: date) -> dict[str, list[int]]:
    """A day's figures that are not in the ledger. Each game's audit checks that they stay as they were closed."""
    found = {}
    for game in GAMES.values():
        if game.accounting.luck and venue.kind in game.venue_kinds:
            luck = (await game.accounting.luck(tx, Scope(day, day, venue.id))).get(venue.id)
            found[game.name] = [luck.shares, luck.won_cents] if luck else [0, 0]
    return found


async def _keep_commission(tx: Tx, venue: Venue, origin: Origin) -> None:
    """A retailer keeps its commission out of the day's cash."""
    owed = chart.retailer(venue.id)
    if venue.kind == "retailer" and (cents := await totals.balance(tx, owed, venue.id, origin.business_day)):
        await post(tx, Transaction("commission-kept", origin, {owed: -cents, chart.safe(venue.id): cents}))


async def _refund_unplayed(tx: Tx, store: Store, origin: Origin) -> int:
    refunds = (game.accounting.refund_unplayed for game in GAMES.values())
    return sum([await refund(tx, store, origin) for refund in refunds if refund])


async def _sheet(db: Reader, venue: Venue, day: date, used: list[int], games: list[OpenGame]) -> Sheet:
    offered = await offers.at_venues(db, [venue.id])
    lapses = not venue.keeps_credits and any(GAMES[offer.game].accounting.lapses_credits for offer in offered)
    lasting = [name for name, game in GAMES.items() if game.accounting.prizes_last] if lapses else None
    return Sheet(games, await _unsigned_tills(db, venue), await lapsing.balances(db, used, day, lasting))


async def _open_games(db: Reader, venue: Venue) -> list[OpenGame]:
    return [
        OpenGame(game.title, found.round_id, found.about, found.stakes_cents)
        for game in GAMES.values()
        if venue.kind in game.venue_kinds
        for found in await game.accounting.in_play(db, venue.id)
    ]


async def _unsigned_tills(db: Reader, venue: Venue) -> list[str]:
    rows = await db.fetch(
        """SELECT DISTINCT name FROM tills t JOIN staff s ON s.id = staff_id
           WHERE t.venue_id = $1 AND signed_at IS NULL ORDER BY 1""",
        venue.id,
    )
    return [row["name"] for row in rows]


async def _require_tills_signed(db: Reader, venue: Venue) -> None:
    if holders := await _unsigned_tills(db, venue):
        raise Refusal("tills-open", f"Count and sign off the tills first: {', '.join(holders)}.")


async def _select(db: Reader, condition: str, *arguments: object) -> list[ClosedDay]:
    rows = await db.fetch(
        f"""SELECT c.*, v AS venue, s.name FROM closed_days c JOIN venues v ON v.id = c.venue_id
            LEFT JOIN staff s ON s.id = staff_id WHERE {condition}""",
        *arguments,
    )
    return [
        ClosedDay(
            row["id"],
            venue := Venue(**row["venue"]),
            row["business_day"],
            venue.local(row["at"]),
            row["name"],
            _SHEET.validate_python(row["sheet"]),
            row["checkpoint"],
        )
        for row in rows
    ]
