"""The 99th percentile of others' play while a crowd arrives, beside that of the same play with no crowd.

First 300 players sign in at one instant, and then 1,000 terminals connect at one instant. The worse of the two counts.
"""

import asyncio
import random
import time

from benchmarks.comparing import Comparison
from benchmarks.rig import bystanders, selling
from benchmarks.rig.bystanders import p99_during, timed
from benchmarks.rig.clients import Http
from benchmarks.rig.installation import Installation, installation, terminal_token
from benchmarks.rig.live import Live
from fairhall._internal.store.secrets import passwords

SIGN_INS, SCREENS = 300, 1000

_PIN = "4821"
_QUEUING_SECONDS = 25


async def measure() -> Comparison:
    async with installation() as site:
        opening, *halls = await site.venues("hall", 1 + SCREENS // 100)
        logins = await _signed_out(site, await site.seat(opening, SIGN_INS, 2000))
        seated = [token for hall in halls for token in await site.seat(hall, 100, 2000)]
        clerks = await selling.clerks(site, bystanders.CLERKS)
        await site.settle_down()
        with site.node() as node:
            with bystanders.at_work(node.port, clerks) as sales:
                quiet, _ = await timed(asyncio.sleep(bystanders.QUIET_SECONDS))
                entering, tries = await timed(asyncio.gather(*(_sign_in(node.port, *one) for one in logins)))
                returning, links = await timed(asyncio.gather(*(_connect(node.port, one) for one in seated)))
            for link in links:
                link.transport.abort()
        await site.check({"seats": SIGN_INS + len(seated), **bystanders.rows(sales)})
    usual, at_sign_in, at_return = (p99_during(sales, span) for span in (quiet, entering, returning))
    note = (
        f"{SIGN_INS} sign in within {entering[1] - entering[0]:.1f} s, with {sum(tries) - SIGN_INS} retries, "
        f"and others take {at_sign_in:.0f} ms; {len(seated):,} connect within {returning[1] - returning[0]:.1f} s, "
        f"and others take {at_return:.0f} ms"
    )
    return Comparison("ms", max(at_sign_in, at_return), "with no crowd", usual, note)


async def _signed_out(site: Installation, tokens: list[str]) -> list[tuple[str, str]]:
    """Each terminal's token and its player's account number. They all have the same PIN, so it is hashed once."""
    await site.owner.execute(
        "UPDATE accounts SET pin_hash = $1", await passwords.hash_secret(site.store.keys, _PIN)
    )
    gone = await site.owner.fetch("DELETE FROM seats USING accounts WHERE id = account_id RETURNING number")
    return [(terminal_token(token), number) for token, (number,) in zip(tokens, gone, strict=True)]


async def _sign_in(port: int, terminal: str, account: str) -> int:
    """It tries again as the terminal's page does. Returns the number of tries."""
    http, began, tries = Http(port), time.monotonic(), 1
    while True:
        try:
            await http.send("POST", "/player-session", terminal, {"account": account, "pin": _PIN})
        except RuntimeError as refusal:
            if '"overloaded"' not in str(refusal) or time.monotonic() - began > _QUEUING_SECONDS:
                raise
            tries += 1
            await asyncio.sleep(random.uniform(0.5, 1.5))
        else:
            return tries


async def _connect(port: int, token: str) -> Live:
    """A terminal that has connected says that it hears its hall."""
    link = await Live.open(port, {"token": token}, lambda _at, _frame: None)
    await Http(port).send("PUT", "/big/heard", terminal_token(token))
    return link
