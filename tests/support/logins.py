"""Safeguards, one-time codes and second factors, through the API."""

import pyotp

from fairhall._internal.office.safeguarding import SwitchOn
from fairhall._internal.staff.members import DEMO_PASSWORD
from fairhall._internal.store.pipeline import run

STRONG = "tide lantern gravel oboe"
WHY = {"reason": "For a test"}


async def safeguard(world):
    await run(world.store, SwitchOn(None))


async def staff_id(world, username):
    return await world.owner.fetchval("SELECT id FROM staff WHERE username = $1", username)


async def held_code(caller, username):
    return "".join(
        one["code"] for one in await caller.items("/sign-in-codes") if one["staff"]["username"] == username
    )


async def approve(caller, change):
    return await caller.put(f"/changes/{change['id']}/decision", approved=True)


async def take_over(world, username, *holders):
    """Set the password with what these people were given, sign in, and enrol if that is needed."""
    code = " ".join([await held_code(holder, username) for holder in holders])
    await world.caller().post("/staff-passwords", username=username, code=code, password=STRONG)
    world._staff.pop(username, None)
    caller = await world.staff(username, STRONG)
    if (await caller.get("/staff-session"))["must_enrol"]:
        await enrol_app(world, caller, STRONG)
    return caller


async def invite(world, first, second, username, role, venue_id=None):
    change = await first.post(
        "/changes/logins", username=username, name=username, role=role, venue_id=venue_id, **WHY
    )
    if second:
        await approve(second, change)
    return await take_over(world, username, *filter(None, (first, second)))


async def app_code(world, app, periods=0):
    return app.at(await world.owner.fetchval("SELECT clock()"), counter_offset=periods)


async def enrol_app(world, caller, password=DEMO_PASSWORD):
    """The app, and the recovery codes. It uses up the present period's code."""
    begun = await caller.post("/staff-session/factors", kind="app", password=password)
    app = pyotp.parse_uri(begun["uri"])
    done = await caller.put(
        f"/staff-session/factors/{begun['id']}/confirmation", code=await app_code(world, app)
    )
    return app, done["recovery_codes"]
