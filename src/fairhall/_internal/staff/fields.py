"""A login, as a request gives it."""

from fairhall._internal.http.fields import Body, Number, Secret, Username
from fairhall._internal.staff.logins import Login
from fairhall._internal.staff.passkeys import Json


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
