"""What every request for a change gives."""

from fairhall._internal.http.fields import Body, Reason
from fairhall._internal.staff.fields import StaffLogin
from fairhall._internal.staff.logins import Login


class Proposal(Body):
    """With a second person's login it is decided at once. Without, it waits in `/changes`."""

    reason: Reason
    second: StaffLogin | None = None

    @property
    def grounds(self) -> tuple[str, Login | None]:
        return self.reason, self.second.login if self.second else None
