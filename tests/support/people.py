"""People's names at counters, and the exclusion register."""

from tests.support.games.holdem import ADULT, buy, make_draw

BORN = "1990-05-17"


def identity(name="Test Person", number="AB123456", born_on=BORN):
    return {"name": name, "document": "Passport", "number": number, "born_on": born_on}


async def enrol(caller, name="Test Person", kind="voluntary", days=365, born_on=BORN, **document):
    person = {"name": name, "born_on": born_on, **document}
    return (await caller.post("/exclusions", **person, kind=kind, days=days))["entries"]


async def fund(clerk, player, cents=500):
    """The refusal's code, or "taken"."""
    answer = await clerk.send("POST", "/accounts/top-ups", player.login | ADULT | {"amount_cents": cents})
    return "taken" if answer.is_success else answer.json()["code"]


async def decide_doubt(caller, same):
    [doubt] = await caller.items("/name-doubts")
    await caller.put(f"/name-doubts/{doubt['id']}/decision", same_person=same, note="Saw both documents")
    return doubt


async def sell_some(world, slips=12):
    clerk = await world.staff("anchor-clerk")
    return [ticket for _ in range(slips) for ticket in await buy(clerk, hands=5)]


async def winners_among(world, tickets):
    """Makes draw 1. Some ticket always wins."""
    await make_draw(world)
    checks = [
        await world.caller().post("/holdem/checks", control_number=one["control_number"]) for one in tickets
    ]
    return [one for one, check in zip(tickets, checks, strict=True) if check["state"] == "won"]


async def alerts(world, kind):
    return [one for one in await (await world.staff("auditor")).items("/alerts") if one["kind"] == kind]
