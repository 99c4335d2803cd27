"""From the winning hands to the winning tickets: credit those of the web, and tally each venue's."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from fairhall._internal.games.holdem import books, tickets
from fairhall._internal.games.holdem import proof as derivation
from fairhall._internal.games.holdem.rules import prizes
from fairhall._internal.games.holdem.rules.prizes import Settlement
from fairhall._internal.games.holdem.stored import NAME, Draw
from fairhall._internal.ledger import chart, posting
from fairhall._internal.ledger.posting import Transaction, post
from fairhall._internal.store import clock, locks
from fairhall._internal.store.locks import LockKind
from fairhall._internal.store.pipeline import Loader, Plan
from fairhall._internal.store.sql import Query, Write
from fairhall._internal.venues import venues
from fairhall._internal.venues.venues import Venue


class _Tally(NamedTuple):
    venue: Venue
    shares: int
    winning_shares: int
    won_cents: int
    expected_shares: float
    variance: float


class _WebWinner(NamedTuple):
    id: int
    account_id: int
    serial: int
    prize_cents: int


# Each ticket is as likely to win as any other in its draw, so a venue can expect its part of the winners.
_TALLIES = Query[_Tally, int, bytes, list[int]](
    """WITH sold AS (
           SELECT venue_id, shares, get_byte($2, serial::int - 1) AS won, count(*) AS tickets
           FROM holdem_tickets WHERE round_id = $1 GROUP BY 1, 2, 3
       ), draw AS (SELECT sum(tickets * shares * (won > 0)::int) / sum(tickets * shares) AS chance FROM sold)
       SELECT (SELECT v FROM venues v WHERE id = venue_id) AS venue, sum(tickets * shares)::bigint AS shares,
              sum(tickets * shares * (won > 0)::int)::bigint AS winning_shares,
              coalesce(sum(tickets * shares * ($3::bigint[])[won]), 0)::bigint AS won_cents,
              (chance * sum(tickets * shares))::float8 AS expected_shares,
              (chance * (1 - chance) * sum(tickets * shares * shares))::float8 AS variance
       FROM sold, draw GROUP BY venue_id, chance"""
)
_WEB_WINNERS = Query[_WebWinner, int, bytes, list[int]](
    """SELECT id, coalesce(account_id, 0) AS account_id, serial, shares * value AS prize_cents FROM holdem_tickets,
           LATERAL (SELECT ($3::bigint[])[get_byte($2, serial::int - 1)]) won (value)
       WHERE round_id = $1 AND control_digest IS NULL AND value > 0 ORDER BY serial"""
)


@dataclass(kw_only=True)
class _DayTally:
    business_day: date
    venue_id: int
    shares: int
    winning_shares: int
    won_cents: int
    expected_shares: float
    variance: float


_ADD_TALLY = Write[_DayTally](
    """INSERT INTO holdem_venue_days AS d (
           business_day, venue_id, shares, winning_shares, won_cents, expected_shares, variance
       ) VALUES (
           greatest($business_day, (SELECT closed_through + 1 FROM ledger_locks WHERE venue_id = $venue_id)),
           $venue_id, $shares, $winning_shares, $won_cents, $expected_shares, $variance
       ) ON CONFLICT (business_day, venue_id) DO UPDATE SET
           shares = d.shares + $shares, winning_shares = d.winning_shares + $winning_shares,
           won_cents = d.won_cents + $won_cents, expected_shares = d.expected_shares + $expected_shares,
           variance = d.variance + $variance"""
)


@dataclass(frozen=True)
class Winners:
    draw: Draw
    tallies: Sequence[_Tally] = ()
    on_the_web: Sequence[_WebWinner] = ()
    site: Venue | None = None

    @classmethod
    async def load(cls, tx: Loader, draw: Draw, settled: Settlement) -> "Winners":
        if not settled.awards:
            return cls(draw)
        asked = draw.round.id, await _winning_serials(tx, draw, settled), _share_values(settled)
        tallies, on_the_web = await tx.all(_TALLIES(*asked)), await tx.all(_WEB_WINNERS(*asked))
        site = await venues.web_site(tx) if on_the_web else None
        accounts = [locks.account(winner.account_id) for winner in on_the_web]
        await tx.lock(
            [*accounts, locks.exclusive(LockKind.TALLIES), *([posting.venue_lock(site.id)] if site else [])]
        )
        return cls(draw, tallies, on_the_web, site)

    def reward(self, plan: Plan) -> None:
        for tally in self.tallies:
            row = _DayTally(
                business_day=tally.venue.business_day(plan.now),
                venue_id=tally.venue.id,
                shares=tally.shares,
                winning_shares=tally.winning_shares,
                won_cents=tally.won_cents,
                expected_shares=tally.expected_shares,
                variance=tally.variance,
            )
            plan.write(_ADD_TALLY(row))
        if self.site:
            origin, round_id = self.site.origin("system", plan.now), self.draw.round.id
            for _, account_id, serial, prize in self.on_the_web:
                entries = {books.UNCLAIMED: -prize, chart.player(account_id): prize}
                post(
                    plan,
                    Transaction(
                        kind="prize",
                        origin=origin,
                        entries=entries,
                        game=NAME,
                        round_id=round_id,
                        once=books.once(round_id, serial),
                    ),
                )
            plan.write(tickets.MARK_PAID([winner.id for winner in self.on_the_web], plan.now, self.site.id))


async def _winning_serials(tx: Loader, draw: Draw, settled: Settlement) -> bytes:
    """A byte for each ticket, in order: 0, or the place from 1 of what a share of it wins in `_share_values`."""
    values = _share_values(settled)
    codes = {
        pocket: 1 + values.index(sum(prizes.ticket_prizes(settled.awards, pocket, 1).values()))
        for award in settled.awards
        for pocket in award.pockets
    }
    found = bytearray()
    for cycle in range(-(-draw.tickets_sold // derivation.PAIRS)):
        found += bytes(codes.get(pocket, 0) for pocket in derivation.ticket_order(draw.round.seed, cycle))
        await clock.now(
            tx
        )  # This lets the node serve other requests, and shows PostgreSQL that it is not frozen.
    return bytes(found)


def _share_values(settled: Settlement) -> list[int]:
    won = {pocket for award in settled.awards for pocket in award.pockets}
    return sorted({sum(prizes.ticket_prizes(settled.awards, pocket, 1).values()) for pocket in won})
