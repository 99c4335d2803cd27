"""A player signed in at a terminal (Starship 3e) or on the web. An account has one seat, and so has a terminal."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from fairhall._internal.accounts import accounts, holds, pins
from fairhall._internal.accounts.accounts import Locked, Presented
from fairhall._internal.ledger import chart
from fairhall._internal.ledger.posting import Origin
from fairhall._internal.money import Cents
from fairhall._internal.refusals import Refusal, Unidentified
from fairhall._internal.store import events, trail
from fairhall._internal.store.database import Reader, Store, Tx, one
from fairhall._internal.venues.devices import Device
from fairhall._internal.venues.venues import Venue

TOKEN_PREFIX = "player_"
WEB_IDLE_SECONDS = 1800  # A web player waits minutes for a draw, on a screen that is their own.
_BETWEEN_VISITS = timedelta(hours=4)


@dataclass(frozen=True)
class Seat:
    account_id: int
    account_number: str
    venue: Venue
    device_id: int | None
    token_digest: bytes = field(repr=False)

    @property
    def actor(self) -> str:
        return f"account:{self.account_id}"

    def origin(self, account: Locked) -> Origin:
        return self.venue.origin(self.actor, account.at)


@dataclass(frozen=True)
class Player:
    account_number: str
    balance_cents: Cents
    idle_seconds: int
    reminder_minutes: int
    excluded_until: datetime | None
    seconds_played: int
    net_cents: int
    """Prizes and refunds less stakes, in this visit."""
    held_cents: int
    """Of the balance, what cannot be staked while a correction waits."""


@dataclass(frozen=True)
class PlayerSession:
    token: str
    player: Player


async def sign_in(store: Store, terminal: Device, typed: str, pin: str) -> PlayerSession:
    return await take(store, await pins.at_terminal(store, terminal, typed, pin), terminal.actor, terminal.id)


async def take(store: Store, presented: Presented, source: str, device_id: int | None) -> PlayerSession:
    """The newest sign-in wins. Otherwise a dead terminal would keep its player out of their game."""
    token = TOKEN_PREFIX + secrets.token_urlsafe(32)
    async with store.transaction() as tx:
        pairing = await tx.fetchval(
            "SELECT token_digest FROM devices WHERE id = $1 FOR NO KEY UPDATE", device_id
        )
        account = await accounts.lock(tx, presented)
        await vacate(tx, account.id, device_id)
        await tx.execute(
            """INSERT INTO seats
                   (account_id, device_id, device_token_digest, token_digest, active_at, started_at, lines_before)
               VALUES ($1, $2, $3, $4, $5, $6, $7)""",
            account.id,
            device_id,
            pairing,
            store.keys.digest("token", token),
            account.at,
            *await _join_visit(tx, account),
        )
        await trail.record(tx, "player-signed-in", source, account.venue.id, account_id=account.id)
        seat = Seat(account.id, presented.number, account.venue, device_id, store.keys.digest("token", token))
        return PlayerSession(token, await player(tx, store, seat))


async def _join_visit(tx: Tx, account: Locked) -> tuple[datetime, int]:
    """Its start, and the statement's length then. Only a long break starts another, so no sign-in hides a loss."""
    await tx.execute(
        """DELETE FROM visits WHERE account_id = $1 AND greatest(signed_in_at, (
               SELECT at FROM ledger_entries JOIN ledger_transactions ON id = transaction_id
               WHERE account = $2 AND line > lines_before AND actor = 'account:' || $1 ORDER BY line DESC LIMIT 1
           )) <= $3""",
        account.id,
        account.ledger,
        account.at - _BETWEEN_VISITS,
    )
    started_at, lines_before = await one(
        tx,
        """INSERT INTO visits VALUES ($1, $3, coalesce((SELECT lines FROM ledger_balances WHERE account = $2), 0), $3)
           ON CONFLICT (account_id) DO UPDATE SET signed_in_at = $3 RETURNING started_at, lines_before""",
        account.id,
        account.ledger,
        account.at,
    )
    return started_at, lines_before


async def identify(store: Store, token: str) -> Seat:
    return await store.batcher(_identify_all).submit(store.keys.digest("token", token))


async def _identify_all(store: Store, digests: Sequence[bytes]) -> list[Seat | Refusal]:
    """A seat at a terminal lasts only as long as the pairing that it was taken under."""
    rows = await store.pool.fetch(
        """SELECT * FROM unnest($1::bytea[]) asked, LATERAL (
               SELECT a.id, a.number, v, s.device_id, steady_clock() - s.active_at
               FROM seats s JOIN accounts a ON a.id = s.account_id JOIN venues v ON v.id = a.venue_id
               LEFT JOIN devices d ON d.id = s.device_id
               WHERE s.token_digest = asked AND (s.device_id IS NULL OR d.token_digest = s.device_token_digest) LIMIT 1
           ) found""",
        digests,
    )
    found: dict[bytes, Seat | Refusal] = {}
    for digest, account_id, number, home, device_id, idle in rows:
        found[digest] = seat = Seat(account_id, number, Venue(*home), device_id, digest)
        if idle.total_seconds() >= _idle_seconds(store, seat.venue):
            found[digest] = Unidentified("idle", "You were signed out because the screen was idle.")
    return [found.get(digest) or unseated() for digest in digests]


@dataclass(frozen=True)
class LockedSeats:
    """The accounts of those who still had their seats when the locks were taken, and the time just after."""

    accounts: dict[bytes, Locked]
    at: datetime

    def account(self, seat: Seat) -> Locked:
        if seat.token_digest not in self.accounts:
            raise unseated()
        return self.accounts[seat.token_digest]


async def lock(tx: Tx, seat: Seat) -> Locked:
    """Lock the account for play, which also counts as activity."""
    return (await lock_all(tx, [seat])).account(seat)


async def lock_all(tx: Tx, asking: Sequence[Seat]) -> LockedSeats:
    by_digest = {seat.token_digest: seat for seat in asking}
    rows = await tx.fetch(
        "SELECT * FROM lock_seats($1, $2)", [seat.account_id for seat in asking], list(by_digest)
    )
    if not rows:
        raise unseated()
    locked = {
        digest: Locked(by_digest[digest].account_id, by_digest[digest].venue, *standing)
        for digest, *standing in rows
    }
    return LockedSeats(locked, rows[0]["at"])


async def player(db: Reader, store: Store, seat: Seat) -> Player:
    row = await db.fetchrow(
        f"""SELECT coalesce((SELECT balance_cents FROM ledger_balances WHERE account = $2), 0), reminder_minutes,
                  CASE WHEN excluded_until > steady_clock() THEN excluded_until END, steady_clock() - started_at,
                  (SELECT coalesce(sum(amount_cents), 0)::bigint FROM ledger_entries
                   WHERE account = $2 AND line > lines_before
                     AND (SELECT game FROM ledger_transactions WHERE id = transaction_id) IS NOT NULL),
                  {holds.HELD_SQL}
           FROM seats JOIN accounts a ON id = account_id WHERE token_digest = $1""",
        seat.token_digest,
        chart.player(seat.account_id),
    )
    if row is None:
        raise unseated()
    balance, minutes, until, played, net, held = row
    idle, seconds = _idle_seconds(store, seat.venue), int(played.total_seconds())
    return Player(
        seat.account_number,
        balance,
        idle,
        minutes,
        until and seat.venue.local(until),
        seconds,
        net,
        min(held, balance),
    )


async def stay(store: Store, seat: Seat) -> None:
    await store.pool.execute(
        "UPDATE seats SET active_at = steady_clock() WHERE token_digest = $1", seat.token_digest
    )


async def sign_out(store: Store, seat: Seat) -> None:
    await store.pool.execute("DELETE FROM seats WHERE token_digest = $1", seat.token_digest)


async def vacate(tx: Tx, account_id: int, device_id: int | None = None) -> None:
    # Locked in order, because two players may be swapping terminals.
    rows = await tx.fetch(
        """DELETE FROM seats WHERE account_id = ANY (ARRAY(
               SELECT account_id FROM seats WHERE account_id = $1 OR device_id = $2 ORDER BY account_id FOR UPDATE
           )) RETURNING account_id""",
        account_id,
        device_id,
    )
    for gone in sorted(row["account_id"] for row in rows):
        await events.announce(tx, events.stream("account", gone), "account-changed")


def unseated() -> Unidentified:
    return Unidentified(
        "signed-out", "You are signed out: the account is in use elsewhere, closed, or has a new PIN."
    )


def _idle_seconds(store: Store, venue: Venue) -> int:
    return WEB_IDLE_SECONDS if venue.kind == "web" else store.settings.idle_seconds
