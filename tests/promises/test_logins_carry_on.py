"""An upgraded installation keeps every login, and confirms those that no other one person could be behind."""

import json
from datetime import datetime, timedelta

import pyotp
import pytest

from tests.promises import folder, mid_play, releases
from tests.support.logins import STRONG, WHY
from tests.support.servers.server import Server, run
from tests.support.world import PIN, refusal

pytestmark = pytest.mark.deployment

# For each kept login: whether it is confirmed, and whether its owner must choose another password.
STANDING = {
    "given-cashier": (False, True),
    "given-supervisor": (False, True),
    "given-administrator": (False, True),
    "reset-cashier": (False, True),
    "invited-cashier": (False, False),
    "waiting-cashier": (False, False),
    "waiting-supervisor": (False, False),
    "changed-supervisor": (True, False),
    "halves-supervisor": (True, False),
    "app-administrator": (True, False),
}
OWN = f"my own {STRONG}"


def code_of(api, *request):
    return refusal(api.send(*request))[1]


def sell(api, who):
    return api.post(who, "/accounts", amount_cents=500, pin=PIN, age_confirmed=True)


@releases.each_kept("mid-play*", since="76fdbeb")
def test_its_logins_codes_and_waiting_requests_carry_on(kept, tmp_path):
    facts = json.loads((kept / "facts.json").read_bytes())
    logins = facts["logins"]
    with Server(*folder.upgradable(kept, tmp_path)) as server:
        tokens = {name: login["token"] for name, login in logins.items() if "token" in login}
        api = mid_play.Api(server.url, facts["tokens"] | tokens)
        api.sign_in("auditor", "harbour-cashier", "harbour-supervisor")
        staff = {one["username"]: one for one in api.get("admin", "/staff?limit=200")["items"]}
        assert {name: (one["confirmed"], one["must_choose_password"]) for name, one in staff.items()} == {
            name: STANDING[name] if name in logins else (True, False) for name in staff
        }
        [(name, deadline)] = [(name, one["enrol_by"]) for name, one in staff.items() if one["enrol_by"]]
        left = datetime.fromisoformat(deadline) - datetime.fromisoformat(facts["kept_at"])
        assert name == "given-administrator" and timedelta(days=13) < left <= timedelta(days=14)

        # The counter sells on its old session and on a new one, and the login is confirmed only with its own password.
        cashier = logins["given-cashier"]
        sell(api, "given-cashier")
        api.sign_in("given-cashier", password=cashier["password"])
        sell(api, "given-cashier")
        path = f"/staff/{cashier['id']}/confirmations"
        assert code_of(api, "POST", "admin", path) == "no-own-password"
        api.put(
            "given-cashier", "/staff-session/password", old_password=cashier["password"], new_password=OWN
        )
        assert [api.post(manager, path)["confirmed"] for manager in ("admin", "changed-supervisor")] == [
            False,
            True,
        ]

        held = {one["staff"]["username"]: one["code"] for one in api.get("admin", "/sign-in-codes")["items"]}
        assert held == {name: login["code"] for name, login in logins.items() if name.startswith("waiting-")}
        for name, code in held.items():
            api.post(None, "/staff-passwords", username=name, code=code, password=OWN)

        # What an unconfirmed login proposed can only be declined. A counter's request is used under its new number.
        decision = f"/changes/{facts['waiting_change']['id']}/decision"
        assert code_of(api, "PUT", "admin", decision, {"approved": True}) == "proposer-unconfirmed"
        api.put("admin", decision, approved=False)
        asked = facts["approvals"]["waiting"]
        waiting = {
            one["request"]["subject"]: one["id"]
            for one in api.get("harbour-supervisor", "/approvals")["items"]
        }
        assert facts["approvals"]["waiting_with_no_birth_date"]["body"]["subject"] in waiting
        api.put(
            "harbour-supervisor", f"/approvals/{waiting[asked['body']['subject']]}/decision", approved=True
        )
        api.post(
            "harbour-cashier",
            asked["use"]["path"],
            **asked["use"]["body"] | {"second": waiting[asked["body"]["subject"]]},
        )


async def test_a_default_set_up_of_the_last_release_is_led_back_to_a_pair(new_database, tmp_path):
    old, database = releases.command("76fdbeb", tmp_path), await new_database("template0")
    flags = ["--database-url", database.url, "--key-file", tmp_path / "keys.json"]
    assert run("migrate", "--database-url", database.owner_url, command=old).returncode == 0
    with Server(*flags, command=old) as node:
        api, code = mid_play.Api(node.url), node.log.split("#code=")[1][:24]
        first = {"username": "first", "name": "First", "password": "password12"}
        api.tokens["first"] = api.post(None, "/setup", code=code, **first)["token"]
        hall = api.post("first", "/venues", kind="hall", name="Test Hall")["id"]
        for name, role, venue_id in (("twin", "administrator", None), ("cashier", "cashier", hall)):
            new = {"username": name, "name": name, "role": role, "venue_id": venue_id}
            last = api.post("first", "/staff", **new, password=STRONG)
        api.post("first", "/changes/offers", game="starship", venue_id=hall, **WHY)
        api.sign_in("twin", "cashier", password=STRONG)
    assert "Migrated from" in run("migrate", "--database-url", database.owner_url).stdout

    with Server(*flags) as node:
        api = mid_play.Api(node.url, api.tokens)
        sell(api, "cashier")
        assert code_of(api, "GET", "twin", "/overview") == "unconfirmed"
        command = api.get("first", "/overview")["pair_advice"][0].split("runs: fairhall ")[1].split()
        api.post(None, "/staff-passwords", username="twin", code=run(*command, *flags).stdout, password=OWN)
        api.sign_in("twin", password=OWN)
        begun = api.post("twin", "/staff-session/factors", kind="app", password=OWN)
        api.put(
            "twin",
            f"/staff-session/factors/{begun['id']}/confirmation",
            code=pyotp.parse_uri(begun["uri"]).now(),
        )
        assert api.get("twin", "/overview")["pair_advice"] == []
        api.put("cashier", "/staff-session/password", old_password=STRONG, new_password=f"also {OWN}")
        words = [api.post(manager, f"/staff/{last['id']}/confirmations") for manager in ("first", "twin")]
        assert words[-1]["confirmed"]
    assert run("audit", *flags).returncode == 0
