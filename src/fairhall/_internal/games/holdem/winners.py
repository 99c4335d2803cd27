"""From the winning hands to the winning tickets: credit those of the web, and tally each venue's."""

from datetime import datetime

from fairhall._internal.games.holdem import books, schedule
from fairhall._internal.games.holdem.stored import NAME, Draw
from fairhall._internal.ledger import chart
from fairhall._internal.ledger.posting import Transaction, post
from fairhall._internal.proof.games import holdem as derivation
from fairhall._internal.rules.holdem import prizes
from fairhall._internal.rules.holdem.prizes import Settlement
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
    await tx.execute(
        """WITH sold AS (
               SELECT venue_id, shares, get_byte($2, serial::int - 1) AS won, count(*) AS tickets
               FROM holdem_tickets WHERE round_id = $1 GROUP BY 1, 2, 3
           ), draw AS (SELECT sum(tickets * shares * (won > 0)::int) / sum(tickets * shares) AS chance FROM sold)
           INSERT INTO holdem_venue_days AS d
           SELECT $4, venue_id, sum(tickets * shares), sum(tickets * shares * (won > 0)::int),
                  coalesce(sum(tickets * shares * ($3::bigint[])[won]), 0),
                  chance * sum(tickets * shares), chance * (1 - chance) * sum(tickets * shares * shares)
           FROM sold, draw GROUP BY venue_id, chance
           ON CONFLICT (draw_day, venue_id) DO UPDATE SET
               shares = d.shares + excluded.shares, winning_shares = d.winning_shares + excluded.winning_shares,
               won_cents = d.won_cents + excluded.won_cents, variance = d.variance + excluded.variance,
               expected_shares = d.expected_shares + excluded.expected_shares""",
        draw.round.id,
        winning,
        values,
        schedule.draw_day(now),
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
