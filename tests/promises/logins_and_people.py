"""Each way in which 76fdbeb could make a login or record a person, through its API. The clock must be stopped."""

import pyotp

from tests.promises.mid_play import ADULT, PASSWORD, PIN

_GIVEN, _RESET, _OWN = "given harbour pencil walnut", "reset meadow copper violin", "tide lantern gravel oboe"
_WHY = {"reason": "For a test"}
_CASHIER, _SUPERVISOR = "harbour-cashier", "harbour-supervisor"


def make(api, clock, safeguards):
    api.sign_in(_CASHIER, _SUPERVISOR, "corner-clerk")
    staff = _Staff(api, api.get(_CASHIER, "/staff-session")["venue"]["id"])
    for role in ("cashier", "supervisor", "administrator"):
        staff.create(f"given-{role}", role, "and never changed")

    staff.create("changed-supervisor", "supervisor", "and its owner then changed it")
    api.put("changed-supervisor", "/staff-session/password", old_password=_GIVEN, new_password=_OWN)
    staff.sign_in("changed-supervisor", _OWN)

    reset = staff.create(
        "reset-cashier",
        "cashier",
        "and changed by its owner; admin then set another with PUT /staff/{id}/password",
    )
    api.put("reset-cashier", "/staff-session/password", old_password=_GIVEN, new_password=_OWN)
    api.put("admin", f"/staff/{reset['id']}/password", password=_RESET)
    staff.sign_in("reset-cashier", _RESET)

    if safeguards:
        assert api.ok("PUT", "admin", "/safeguards", {})["on"]
    staff.invite("invited-cashier", "cashier", redeem=True)
    staff.invite("waiting-cashier", "cashier", redeem=False)
    if safeguards:
        staff.invite("halves-supervisor", "supervisor", redeem=True)
        staff.invite("waiting-supervisor", "supervisor", redeem=False)
        staff.invite("app-administrator", "administrator", redeem=True)
        staff.enrol_app("app-administrator", clock)

    account = _open_account(api, "given-cashier")
    [till] = api.get("given-cashier", "/tills")["items"]
    staff.logins["given-cashier"]["open_till_id"] = till["id"]
    account_id = api.post("given-cashier", "/accounts/lookups", account=account["account"])["id"]
    body = {"account_id": account_id, "amount_cents": 700, **_WHY}
    change = api.post("given-supervisor", "/changes/adjustments", **body)
    assert change["state"] == "waiting"
    return {
        "safeguards": safeguards,
        "logins": staff.logins,
        "waiting_change": {
            "id": change["id"],
            "proposed_by": "given-supervisor",
            "path": "/changes/adjustments",
            "body": body,
            "login": account,
        },
        "approvals": {
            "waiting": _approval(api, _CASHIER, None, "1985-02-03"),
            "approved": _approval(api, _CASHIER, _SUPERVISOR, "1985-02-03"),
            "approved_by_given_logins": _approval(api, "given-cashier", "given-supervisor", "1985-02-03"),
            "waiting_with_no_birth_date": _approval(api, _CASHIER, None, None),
        },
        "people": _people(api),
    }


class _Staff:
    def __init__(self, api, venue_id):
        self.api, self.venue_id, self.logins = api, venue_id, {}

    def _post(self, username, role):
        venue_id = None if role == "administrator" else self.venue_id
        return {
            "username": username,
            "name": f"Test {username.replace('-', ' ')}",
            "role": role,
            "venue_id": venue_id,
        }

    def sign_in(self, username, password):
        self.api.sign_in(username, password=password)
        self.logins[username] |= {"password": password, "token": self.api.tokens[username]}

    def create(self, username, role, then):
        post = self._post(username, role)
        made = self.api.post("admin", "/staff", **post, password=_GIVEN)
        how = f"admin chose its password with POST /staff, {then}."
        self.logins[username] = {"id": made["id"], **post, "made": how}
        self.sign_in(username, _GIVEN)
        return made

    def invite(self, username, role, redeem):
        api, post, holders = self.api, self._post(username, role), ["admin"]
        change = api.post("admin", "/changes/logins", **post, **_WHY)
        if change["state"] == "waiting":
            api.put("second-admin", f"/changes/{change['id']}/decision", approved=True)
            holders.append("second-admin")
        held = {
            holder: one
            for holder in holders
            for one in api.get(holder, "/sign-in-codes")["items"]
            if one["staff"]["username"] == username
        }
        codes = {holder: one["code"] for holder, one in held.items()}
        how = f"Invited with POST /changes/logins. The {held['admin']['part']} code "
        how += f"went to {' and '.join(holders)}, and "
        how += "its owner redeemed it." if redeem else "is not yet redeemed."
        login = {
            "id": held["admin"]["staff"]["id"],
            **post,
            "made": how,
            "codes": codes,
            "code": "-".join(codes.values()),
        }
        self.logins[username] = login
        if redeem:
            api.post(None, "/staff-passwords", username=username, code=login["code"], password=_OWN)
            self.sign_in(username, _OWN)

    def enrol_app(self, username, clock):
        """With the code of the period before, so that the present one is still unused."""
        begun = self.api.post(username, "/staff-session/factors", kind="app", password=_OWN)
        app = pyotp.parse_uri(begun["uri"])
        done = self.api.put(
            username,
            f"/staff-session/factors/{begun['id']}/confirmation",
            code=app.at(clock.now(), counter_offset=-1),
        )
        self.logins[username] |= {"totp_secret": app.secret, "recovery_codes": done["recovery_codes"]}


def _identity(name, number, born_on):
    dated = {"born_on": born_on} if born_on else {}
    return {"name": name, "document": "Passport", "number": number, **dated}


def _open_account(api, cashier, **more):
    slip = api.post(cashier, "/accounts", amount_cents=5000, pin=PIN, **ADULT, **more)
    return {"account": slip["account_number"], "pin": PIN}


def _approval(api, first, second, born_on):
    login = _open_account(api, first)
    grounds = {**_WHY, "identity": _identity("Test Forgetful", "TF100001", born_on)}
    body = {"act": "reset-pin", "subject": f"account {login['account']}", **grounds}
    asked = api.post(first, "/approvals", **body)["id"]
    if second:
        api.put(second, f"/approvals/{asked}/decision", approved=True)
    use = {"account": login["account"], "new_pin": "7395", **grounds, "second": asked}
    return {
        "id": asked,
        "asked_by": first,
        "approved_by": second,
        "body": body,
        "login": login,
        "use": {"path": "/accounts/pin-resets", "body": use},
    }


def _people(api):
    def enrol(who, name, born_on, kind):
        body = {"name": name, "born_on": born_on, "kind": kind, "days": 365}
        api.post(who, "/exclusions", **body)
        return body

    shown = _identity("Test Enrolled", "TE200002", "1980-03-04")
    enrolled = {
        "identity": shown,
        "login": _open_account(api, _CASHIER, identity=shown),
        "balance_cents": 5000,
    }
    enrolled["entry"] = enrol(_CASHIER, shown["name"], shown["born_on"], "voluntary")

    shown = _identity("Sample Webplayer", "SW300003", "1992-07-08")
    web = {"username": "self-excluded", "password": PASSWORD}
    session = api.post(None, "/web-players", **web, name=shown["name"], born_on=shown["born_on"])
    api.tokens["self-excluded"] = session["token"]
    login = {"account": session["player"]["account_number"], "pin": PASSWORD}
    api.post("corner-clerk", "/accounts/top-ups", **login, amount_cents=3000, identity=shown, **ADULT)
    until = api.put("self-excluded", "/player-session/exclusion", days=1095)["excluded_until"]
    web |= {
        "identity": shown,
        "login": login,
        "token": session["token"],
        "balance_cents": 3000,
        "excluded_until": until,
    }

    shown, login = _identity("Example Undated", "EU400004", None), _open_account(api, _CASHIER)
    second = {"username": _SUPERVISOR, "password": PASSWORD}
    api.post(
        _CASHIER,
        "/accounts/pin-resets",
        account=login["account"],
        new_pin="pin word",
        identity=shown,
        second=second,
        **_WHY,
    )
    return {
        "hall_account_then_enrolled": enrolled,
        "barred": enrol("admin", "Specimen Barred", "1975-11-23", "barred"),
        "self_excluded_on_the_web": web,
        "id_with_no_birth_date": {
            "made": "Shown for a PIN's reset.",
            "identity": shown,
            "login": login | {"pin": "pin word"},
        },
    }
