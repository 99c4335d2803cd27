"""A login, as a request gives it."""

from fairhall._internal.http.fields import Body, Secret, Username
from fairhall._internal.venues.logins import Login


class LoginBody(Body):
    username: Username
    password: Secret

    @property
    def login(self) -> Login:
        return Login(self.username, self.password)
