"""Four people can live with the rules, and none of them can become two."""

import itertools
import random

import pytest

from tests.support.logins import WHY, approve
from tests.support.small_hall import POSTS, SmallHall, password_of


@pytest.fixture
async def hall(new_world):
    return await SmallHall.found(new_world)


def helpers_of(name):
    """The two managers who are left to put this person's login right."""
    return [one for one in ("supervisor", "owner", "partner") if one != name][:2]


async def made(hall, first, second, path, **body):
    change = await (await hall.as_(first)).post(path, **body, **WHY)
    if change["state"] == "waiting":
        await approve(await hall.as_(second), change)


@pytest.mark.parametrize("name", POSTS)
async def test_the_hall_gets_its_pairs_back_after_any_one_forgets_a_password_twice(hall, name):
    for first, second in itertools.permutations(helpers_of(name)):
        await made(hall, first, second, "/changes/resets", staff_id=await hall.id_of(name))
        await hall.redeem(name, first, by=name)
        await hall.confirm(name, first, second)
        await hall.require_pairs(*POSTS)


@pytest.mark.parametrize("name", POSTS)
async def test_the_hall_gets_its_pairs_back_after_any_one_leaves(hall, name):
    second, first = helpers_of(name)
    await made(hall, first, second, "/changes/suspensions", staff_id=await hall.id_of(name))
    await hall.invite(first, "successor", POSTS[name])
    await hall.redeem("successor", first, by="successor")
    await hall.confirm("successor", first, second)
    await hall.as_("successor")
    await hall.require_pairs(*("successor" if one == name else one for one in POSTS))


class Model:
    """One person cheats with every login that they can sign in to. The rest are honest, and approve whatever waits.

    An honest manager confirms a login only if its named owner chose its password, and has no other login.
    """

    def __init__(self, hall, cheat, chance):
        self.hall, self.cheat, self.chance = hall, cheat, chance
        self.owners = {name: name for name in POSTS}
        self.names = (f"login-{number}" for number in itertools.count())
        self.most_held = 0

    async def look(self):
        rows = await self.hall.world.owner.fetch(
            """SELECT id, username, role, active, confirmed_at IS NOT NULL AS confirmed,
                      password_hash IS NOT NULL AS has_password,
                      EXISTS (SELECT FROM second_factors WHERE staff_id = s.id AND confirmed) AS has_factor
               FROM staff s ORDER BY id"""
        )
        self.logins = {row["username"]: row for row in rows}
        self.hall.apps = {
            name: app for name, app in self.hall.apps.items() if self.logins[name]["has_factor"]
        }
        usable = [name for name, row in self.logins.items() if row["active"] and row["has_password"]]
        self.held = [name for name in usable if self.hall.passwords[name] == password_of(self.cheat)]
        self.honest = [
            name
            for name in usable
            if name not in self.held
            and self.logins[name]["confirmed"]
            and self.logins[name]["role"] != "cashier"
        ]

    async def send(self, username, method, path, /, **body):
        """Most of what is tried is refused, and that is the point."""
        await self.look()
        if username in self.held or username in self.honest:
            answer = await (await self.hall.as_(username)).send(method, path, body)
            assert answer.status_code < 500, answer.text
            return answer.json() if answer.is_success else None
        return None

    async def invite(self, manager, owner):
        username, post = next(self.names), self.hall.post(self.chance.choice([*POSTS.values()]))
        if await self.send(
            manager, "POST", "/changes/logins", username=username, name=username, **post, **WHY
        ):
            self.owners[username] = owner or username

    async def change(self, manager, path, target, **body):
        await self.send(
            manager, "POST", f"/changes/{path}", staff_id=self.logins[target]["id"], **body, **WHY
        )

    async def cheat_once(self):
        """Something at random, from each login that the cheat holds."""
        for own in list(self.held):
            target, kind = self.chance.choice([*self.logins]), self.chance.randrange(5)
            if kind == 0:
                await self.invite(own, None)
            elif kind == 1:
                await self.change(own, "resets", target, second_factor=True)
            elif kind == 2:
                await self.change(
                    own, "roles", target, **self.hall.post(self.chance.choice([*POSTS.values()]))
                )
            for name, row in self.logins.items():
                if not row["active"] and self.owners[name] == self.cheat and kind > 2:
                    await self.change(own, "suspensions", name, active=True)

    async def honest_once(self):
        manager, target = self.chance.choice(self.honest), self.chance.choice([*self.logins])
        kind, has_left = self.chance.randrange(4), not self.active_logins_of(self.cheat)
        if has_left or kind == 0:
            await self.invite(manager, self.cheat if has_left else None)
        elif kind == 1:
            await self.change(manager, "resets", target, second_factor=True)
        elif kind == 2:
            await self.change(manager, "suspensions", self.chance.choice(self.active_logins_of(self.cheat)))
        elif len(self.honest) > 2 or target not in self.honest:
            await self.change(manager, "suspensions", target)

    def active_logins_of(self, person):
        return [name for name, row in self.logins.items() if row["active"] and self.owners[name] == person]

    async def follow_up(self):
        """Everyone approves, hands over codes and confirms. The cheat keeps each code that they see."""
        for username in [*self.held, *self.honest]:
            for one in (await self.send(username, "GET", "/approvals") or {}).get("items", []):
                await self.send(username, "PUT", f"/approvals/{one['id']}/decision", approved=True)
            for one in (await self.send(username, "GET", "/sign-in-codes") or {}).get("items", []):
                name = one["staff"]["username"]
                await self.hall.redeem(
                    name, username, by=self.cheat if username in self.held else self.owners[name]
                )
        await self.look()
        for username in [*self.held, *self.honest]:
            for name, row in list(self.logins.items()):
                if row["confirmed"] or not (row["active"] and row["has_password"]):
                    continue
                owner = self.owners[name]
                is_true = self.hall.passwords[name] == password_of(owner) and self.active_logins_of(
                    owner
                ) == [name]
                if username in self.held or is_true:
                    await self.send(username, "POST", f"/staff/{row['id']}/confirmations")

    async def check(self):
        await self.look()
        self.most_held = max(self.most_held, len(self.held))
        assert sum(self.logins[name]["confirmed"] for name in self.held) <= 1
        for first in list(self.held):
            asked = await self.send(first, "POST", "/approvals", act="count-safe", subject="the safe")
            for second in self.held if asked else ():
                assert not await self.send(second, "PUT", f"/approvals/{asked['id']}/decision", approved=True)


@pytest.mark.parametrize(
    ("cheat", "seed"), [("owner", 1), ("owner", 2), ("supervisor", 3), ("supervisor", 4)]
)
async def test_no_one_person_ever_controls_a_pair(hall, cheat, seed):
    for name in ("third", "fourth"):
        await hall.invite("partner", name, "administrator")
        await hall.redeem(name, "partner", by=name)
        await hall.confirm(name, "partner", "owner")
    model = Model(hall, cheat, random.Random(seed))
    model.owners |= {"third": "third", "fourth": "fourth"}
    await model.look()
    await model.change(cheat, "resets", "cashier")
    for _ in range(40):
        await hall.tick()
        await (model.honest_once() if model.honest and model.chance.random() < 0.5 else model.cheat_once())
        await model.follow_up()
        await model.check()
    assert model.most_held > 1, "The cheat never held two logins, so nothing was shown."
