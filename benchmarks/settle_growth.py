"""The time to seal, draw and settle 1,000,000 tickets, beside that for 100,000, while other sales go on.

The tickets are put in by SQL. They come from 4,000 retailers, and one in ten is a web ticket, whose prize is credited.
The monitor's pauses between streets are skipped, since they would flatter the ratio. The work depends on how many
tickets win, so the closing entropy is replaced by one with which the usual share of them does.
"""

import asyncio
import os
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

from benchmarks.comparing import Comparison, require
from benchmarks.rig import selling
from benchmarks.rig.installation import Installation, installation
from fairhall._internal.games.holdem import stored
from fairhall._internal.games.holdem.commands import settling as ending
from fairhall._internal.games.holdem.proof import PAIRS

SMALL, LARGE, DRAWS = 100_000, 1_000_000, 3
USUAL_WINNERS = 1 / 5.3

_TABLES_TRIED = 200
_MOST_SECONDS = 180


async def measure() -> Comparison:
    """Of each size the middle draw counts. One more, with as many winners as can be found, is only reported."""
    turns = [(await _settle(SMALL), await _settle(LARGE)) for _ in range(DRAWS)]
    (small, _), (large, note) = (sorted(of_one)[DRAWS // 2] for of_one in zip(*turns, strict=True))
    _, heavy = await _settle(LARGE, winners=1)
    return Comparison("seconds", large, "100,000 tickets", small, f"{note}. With {heavy}")


async def _settle(tickets: int, winners: float = USUAL_WINNERS) -> tuple[float, str]:
    async with installation() as site:
        tokens = await selling.clerks(site, 4)
        [web] = await site.venues("web", 1)
        with site.node() as node:
            await selling.sellers(node.port, tokens)
            await site.owner.execute(
                "UPDATE holdem_draws SET closes_at = closes_at + '1 hour', draws_at = draws_at + '1 hour'"
            )
            round_id = await _fill(site, tickets, web.id)
            waits: list[float] = []
            sales = [
                asyncio.create_task(_keep_selling(sell, waits))
                for sell in await selling.sellers(node.port, tokens)
            ]
            sealing = await _time(site, round_id, "closes_at = $2", "sealed")
            winners = await _choose_table(site, round_id, winners)
            dealt = (
                "state = 'dealing', street = 4, draws_at = $2::timestamptz - interval '20 s', "
                "dealt_at = $2 - interval '20 s'"
            )
            settling = await _time(site, round_id, dealt, "settled")
            require(not any(sale.done() for sale in sales), "Every other sale is taken")
            for sale in sales:
                sale.cancel()
            await asyncio.sleep(0.5)
            peak = int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{node.pid}/status").read_text())[0]) / 1024
    note = (
        f"{winners:.0%} winning, seal {sealing:.1f} s, settle {settling:.1f} s, the node's peak {peak:.0f} MB; "
        f"{len(waits):,} sales meanwhile, the slowest in {1000 * max(waits):.0f} ms"
    )
    return sealing + settling, note


async def _fill(site: Installation, tickets: int, web_id: int) -> int:
    round_id: int = await site.owner.fetchval("SELECT min(round_id) FROM holdem_draws")
    await site.owner.execute(
        """INSERT INTO accounts (number, kind, venue_id, pin_hash, opened_at, opened_on)
           SELECT n, 'web', $1, '', clock(), current_date FROM generate_series(1, $2 / 50) n""",
        web_id,
        tickets,
    )
    await site.owner.execute(
        """INSERT INTO venues (id, kind, name, time_zone, day_starts_at) OVERRIDING SYSTEM VALUE
           SELECT n, 'retailer', n, 'America/Vancouver', '04:00' FROM generate_series(100, 4098) n"""
    )
    await site.owner.execute("INSERT INTO ledger_balances SELECT 'player:' || id, 0, 0 FROM accounts")
    await site.owner.execute(
        """WITH sold AS (
               INSERT INTO holdem_tickets
                   (round_id, serial, shares, account_id, control_digest, issued_by, issued_at, venue_id)
               SELECT $1, n, CASE WHEN n % 7 = 0 THEN 3 ELSE 1 END,
                      CASE WHEN n % 10 = 0 THEN 1 + n / 10 % ($2 / 50) END,
                      CASE WHEN n % 10 > 0 THEN sha256(n::text::bytea) END, 'staff:1', clock(),
                      CASE WHEN n % 10 = 0 THEN $3 ELSE 100 + n % 3999 END
               FROM generate_series(1, $2) n RETURNING shares
           )
           UPDATE holdem_draws SET tickets_sold = $2, shares_sold = (SELECT sum(shares) FROM sold)
           WHERE round_id = $1""",
        round_id,
        tickets,
        web_id,
    )
    await site.settle_down()
    return round_id


async def _choose_table(site: Installation, round_id: int, wanted: float) -> float:
    """Returns the share of hands that win, which is as near as was found to the one wanted."""
    draw = await stored.by_round(site.store.pool, site.store, round_id)
    shares = {}
    for entropy in (os.urandom(32) for _ in range(_TABLES_TRIED)):
        seal = draw.round.seal and draw.round.seal.model_copy(update={"entropy": entropy.hex()})
        tried = replace(draw, round=replace(draw.round, seal=seal))
        awards = (await ending.settlement(site.store.pool, site.store, tried)).awards
        shares[entropy] = len({pocket for award in awards for pocket in award.pockets}) / PAIRS
    best = min(shares, key=lambda entropy: abs(shares[entropy] - wanted))
    async with site.owner.transaction():
        await site.owner.execute("SET LOCAL session_replication_role = replica")
        await site.owner.execute("UPDATE rounds SET entropy = $2 WHERE id = $1", round_id, best)
    return shares[best]


async def _time(site: Installation, round_id: int, change: str, state: str) -> float:
    """From a due time that the node knows of beforehand, until the draw is in this state."""
    due = await site.owner.fetchval("SELECT clock() + '3 seconds'")
    await site.owner.execute(f"UPDATE holdem_draws SET {change} WHERE round_id = $1", round_id, due)
    while await site.owner.fetchval(
        "SELECT state <> $2 FROM holdem_draws WHERE round_id = $1", round_id, state
    ):
        require(
            time.time() - due.timestamp() < _MOST_SECONDS, f"The draw is {state} in {_MOST_SECONDS} seconds"
        )
        await asyncio.sleep(0.01)
    return float(time.time() - due.timestamp())


async def _keep_selling(sell: Callable[[], Awaitable[object]], waits: list[float]) -> None:
    while True:
        started = time.monotonic()
        await asyncio.shield(sell())
        waits.append(time.monotonic() - started)
        await asyncio.sleep(0.1)
