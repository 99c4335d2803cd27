"""What the last release stored, through its own code, binds accounts after an upgrade."""

import httpx
import pytest

from tests.promises import releases
from tests.support.games.holdem import web_player
from tests.support.people import decide_doubt, enrol, identity
from tests.support.servers.server import Server, run
from tests.support.world import World, override

pytestmark = pytest.mark.deployment

LAST_WITHOUT_BINDING = "76fdbeb"


async def leave_cases(world):
    """Each account's number and who can look it up, by what happened to it."""
    cashier, clerk = await world.staff("harbour-cashier"), await world.staff("anchor-clerk")
    hall = {case: await world.account() for case in ("cash", "undated", "refused", "near", "own", "stranger")}

    async def show(case, shown):
        body = hall[case].login | {"amount_cents": 100, "identity": shown}
        await cashier.send("POST", "/accounts/top-ups", body)

    await show("cash", identity())
    await show("near", identity("Test Parson", "CD2"))
    await show("stranger", identity("Other Stranger", "CD3"))
    await show("own", identity("Second Sample", "CD4"))
    undated = override() | {"identity": identity("Test Married", born_on=None)}
    await cashier.post("/accounts/slip-replacements", **hall["undated"].login, **undated)
    web = {
        "funded": await web_player(world, name="Test Person"),
        "unseen": await web_player(world, 0, name="Test Person"),
        "self-excluded": await web_player(world, name="Second Sample"),
    }
    await web["self-excluded"].caller.put("/player-session/exclusion", days=1095)
    await enrol(cashier)
    await show("refused", identity(number="CD5"))
    return {case: (cashier.token, one.number) for case, one in hall.items()} | {
        case: (clerk.token, one.number) for case, one in web.items()
    }


async def test_old_entries_and_self_exclusions_bind_the_accounts_whose_ids_were_seen(new_database, tmp_path):
    old, database = releases.command(LAST_WITHOUT_BINDING, tmp_path), await new_database("template0")
    as_owner = ["--database-url", database.owner_url]
    flags = ["--database-url", database.url, "--key-file", tmp_path / "keys.json"]
    assert run("migrate", *as_owner, command=old).returncode == 0
    with Server("--demo", *flags, command=old) as node:
        async with httpx.AsyncClient(base_url=node.url, trust_env=False, timeout=30) as http:
            cases = await leave_cases(World(database, None, http, None))
    assert run("migrate", *as_owner).returncode == 0
    assert run("rotate-keys", *flags).returncode == 0

    with Server("--demo", *flags) as node:
        async with httpx.AsyncClient(base_url=node.url, trust_env=False, timeout=30) as http:
            world = World(database, None, http, None)

            async def is_bound(case):
                token, number = cases[case]
                return bool(
                    (await world.caller(token).post("/accounts/protection", account=number))["excluded_until"]
                )

            assert {case for case in cases if not await is_bound(case)} == {"near", "stranger", "unseen"}
            await decide_doubt(await world.staff("harbour-supervisor"), True)
            assert await is_bound("near")
            found = await (await world.staff("auditor")).post("/exclusions/searches", words="sample")
            assert [one["person"]["name"] for one in found["items"]] == ["Second Sample"]
    assert run("audit", *flags).returncode == 0
