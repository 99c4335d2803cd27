"""Hold'em tickets a second, from 16 web clients and 16 kiosks. Every account and voucher has limits set."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle

from benchmarks.comparing import Comparison
from benchmarks.rig import pgbench, selling
from benchmarks.rig.clients import Http, Work
from benchmarks.rig.installation import Installation, installation
from fairhall._internal.staff import members

ACCOUNTS_A_CLIENT = 200
"""Each may hold 25 tickets in a draw."""

_Buyers = list[tuple[str, dict[str, str]]]
"""Each one's token, and what its requests add to the slip."""


async def measure() -> Comparison:
    async with installation() as site:
        buyers = await _furnish(site)
        await pgbench.prepare(site)
        with site.node() as node:
            turns = await pgbench.take_turns(site, await _work(buyers, node.port))
        await site.check(selling.rows(turns.done))
    return turns.compared("tickets a second")


async def _furnish(site: Installation) -> list[_Buyers]:
    [web], buyers = await site.venues("web", 1), list[_Buyers]()
    for shop in await site.venues("retailer", pgbench.CLIENTS // 2):
        clerk = await members.get(site.store.pool, (await site.hire("clerk", shop))[0])
        [kiosk] = await site.devices([shop], "kiosk")
        vouchers = await site.vouchers(clerk, ACCOUNTS_A_CLIENT, 10_000)
        buyers.append([(kiosk, {"voucher": voucher}) for voucher in vouchers])
        buyers.append(
            [(token, {}) for token in await site.web_players(web, clerk, ACCOUNTS_A_CLIENT, 10_000)]
        )
    await site.owner.execute(
        """UPDATE accounts SET guarded = true;
           INSERT INTO account_limits SELECT id, limited, days, cents FROM accounts, (
               VALUES ('loss', 1, 10000), ('loss', 30, 50000), ('deposit', 7, 20000)
           ) limits (limited, days, cents)"""
    )
    return buyers


async def _work(buyers: list[_Buyers], port: int) -> list[Work]:
    slip = await selling.slip(Http(port))

    async def buy(http: Http, in_turn: Iterator[tuple[str, dict[str, str]]]) -> None:
        token, voucher = next(in_turn)
        await http.send("POST", "/holdem/sales", token, slip | voucher)

    return [partial(buy, Http(port), cycle(own)) for own in buyers]
