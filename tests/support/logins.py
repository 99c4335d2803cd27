"""One-time codes, confirmations and second factors, through the API."""

import pyotp

from fairhall._internal.staff.credentials import DEMO_PASSWORD

STRONG = "tide lantern gravel oboe"
WHY = {"reason": "For a test"}


async def staff_id(world, username):
    return await world.owner.fetchval("SELECT id FROM staff WHERE username = $1", username)


async def held_code(caller, username):
    return "".join(
        one["code"] for one in await caller.items("/sign-in-codes") if one["staff"]["username"] == username
    )


async def approve(caller, change):
    return await caller.put(f"/changes/{change['id']}/decision", approved=True)


async def take_over(world, username, holder, password=STRONG):
    """Set the password with the code that this person was given, sign in, and enrol if that is needed."""
    code = await held_code(holder, username)
    await world.caller().post("/staff-passwords", username=username, code=code, password=password)
    world._staff.pop(username, None)
    caller = await world.staff(username, password)
    if (await caller.get("/staff-session"))["must_enrol"]:
        await enrol_app(world, caller, password)
    return caller


async def invite(world, manager, username, role, venue_id=None, password=STRONG):
    """A login whose password is set, and which nobody has confirmed."""
    await manager.post(
        "/changes/logins", username=username, name=username, role=role, venue_id=venue_id, **WHY
    )
    return await take_over(world, username, manager, password)


async def confirm(world, username, *managers):
    """Whether the login is confirmed once these have given their word."""
    path = f"/staff/{await staff_id(world, username)}/confirmations"
    return [await manager.post(path) for manager in managers][-1]["confirmed"]


async def hire(world, username, role, venue_id=None, password=STRONG):
    """A confirmed login of the demo's operator."""
    admin = await world.staff("admin")
    caller = await invite(world, admin, username, role, venue_id, password)
    assert await confirm(world, username, admin, await world.staff("second-admin"))
    return caller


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
