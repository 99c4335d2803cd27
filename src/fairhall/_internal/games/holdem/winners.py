"""From the winning hands to the winning tickets: credit those of the web, and tally each venue's."""

from datetime import datetime

from fairhall._internal.games.holdem import books
from fairhall._internal.games.holdem.stored import NAME, Draw
from fairhall._internal.ledger import chart
from fairhall._internal.ledger.posting import Transaction, post
from fairhall._internal.proof.games import holdem as derivation
from fairhall._internal.rules.holdem import prizes
from fairhall._internal.rules.holdem.prizes import Settlement
from fairhall._internal.store import locking
from fairhall._internal.store.database import Tx
from fairhall._internal.venues import venues

_CREDITS_AT_ONCE = 500


async def reward(tx: Tx, draw: Draw, settled: Settlement, now: datetime) -> None:
    if settled.awards:
        winning, values = await _winning_serials(tx, draw, settled), _share_values(settled)
        await _tally_venues(tx, draw, winning, values, now)
        await _credit_web_prizes(tx, draw, winning, values, now)


async def _winning_serials(tx: Tx, draw: Draw, settled: Settlement) -> bytes:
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
        # This statement lets the node serve other requests, and shows PostgreSQL that the node is not frozen.
        await tx.execute("SELECT")
    return bytes(found)


def _share_values(settled: Settlement) -> list[int]:
    won = {pocket for award in settled.awards for pocket in award.pockets}
    return sorted({sum(prizes.ticket_prizes(settled.awards, pocket, 1).values()) for pocket in won})


async def _tally_venues(tx: Tx, draw: Draw, winning: bytes, values: list[int], now: datetime) -> None:
    """Each ticket is as likely to win as any other in its draw, so a venue can expect its part of the winners."""
    tallies = await tx.fetch(
        """WITH sold AS (
               SELECT venue_id, shares, get_byte($2, serial::int - 1) AS won, count(*) AS tickets
               FROM holdem_tickets WHERE round_id = $1 GROUP BY 1, 2, 3
           ), draw AS (SELECT sum(tickets * shares * (won > 0)::int) / sum(tickets * shares) AS chance FROM sold)
           SELECT (SELECT v FROM venues v WHERE id = venue_id), sum(tickets * shares)::bigint,
                  sum(tickets * shares * (won > 0)::int)::bigint,
                  coalesce(sum(tickets * shares * ($3::bigint[])[won]), 0)::bigint,
                  (chance * sum(tickets * shares))::float8,
                  (chance * (1 - chance) * sum(tickets * shares * shares))::float8
           FROM sold, draw GROUP BY venue_id, chance""",
        draw.round.id,
        winning,
        values,
    )
    await locking.take_task(tx, locking.Task.VENUE_TALLIES)
    await tx.executemany(
        """INSERT INTO holdem_venue_days AS d
           VALUES (greatest($1, (SELECT closed_through + 1 FROM ledger_locks WHERE venue_id = $2)),
                   $2, $3, $4, $5, $6, $7)
           ON CONFLICT (business_day, venue_id) DO UPDATE SET
               shares = d.shares + $3, winning_shares = d.winning_shares + $4, won_cents = d.won_cents + $5,
               expected_shares = d.expected_shares + $6, variance = d.variance + $7""",
        [(venues.Venue(**venue).business_day(now), venue["id"], *figures) for venue, *figures in tallies],
    )


async def _credit_web_prizes(tx: Tx, draw: Draw, winning: bytes, values: list[int], now: datetime) -> None:
    # In order of account, which is the order of the ledger's own locks.
    cursor = await tx.cursor(
        """SELECT id, serial, shares, account_id FROM holdem_tickets
           WHERE round_id = $1 AND control_digest IS NULL AND get_byte($2, serial::int - 1) > 0
           ORDER BY account_id::text COLLATE "C", serial""",
        draw.round.id,
        winning,
    )
    while rows := await cursor.fetch(_CREDITS_AT_ONCE):
        site = await venues.web_site(tx)
        credits_ = {}
        for ticket_id, serial, shares, account_id in rows:
            if prize := shares * values[winning[serial - 1] - 1]:
                entries = {books.UNCLAIMED: -prize, chart.player(account_id): prize}
                once = books.once(draw.round.id, serial)
                credits_[ticket_id] = Transaction(
                    "prize", site.origin("system", now), entries, NAME, draw.round.id, once
                )
        await post(tx, *credits_.values())
        await tx.execute(
            "UPDATE holdem_tickets SET paid_at = $2, paid_venue_id = $3 WHERE id = ANY ($1)",
            list(credits_),
            now,
            site.id,
        )
