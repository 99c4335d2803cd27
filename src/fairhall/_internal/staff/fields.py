"""A login and a second person, as a request gives them."""

from fairhall._internal.http.fields import Body, Id, Number, Secret, Username
from fairhall._internal.staff.factors.passkeys import Json
from fairhall._internal.staff.logins import Login
from fairhall._internal.staff.second_person import Offered


class LoginBody(Body):
    username: Username
    password: Secret

    @property
    def login(self) -> Login:
        return Login(self.username, self.password)


class Proof(Body):
    """`code` is an authenticator app's, or a recovery code. `passkey` is the browser's credential, as JSON."""

    code: Number | None = None
    passkey: Json | None = None


class StaffLogin(Proof, LoginBody):
    """Someone who has enrolled a second factor gives `code` or `passkey` as well."""

    @property
    def login(self) -> Login:
        return Login(self.username, self.password, self.code, self.passkey)


class Seconded(Body):
    """Without `second`, an act that takes two is refused with `second-needed`, and an `ask` for `POST /approvals`."""

    second: StaffLogin | Id | None = None

    @property
    def offered(self) -> Offered:
        return self.second.login if isinstance(self.second, StaffLogin) else self.second
