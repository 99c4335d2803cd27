"""An account and an act by two staff, as a request gives them."""

from fairhall._internal.accounts.overrides import Override
from fairhall._internal.http.fields import Body, Id, Number, Reason
from fairhall._internal.people.fields import IdentityBody
from fairhall._internal.staff.fields import StaffLogin


class Reference(Body):
    """`account` is an account number, or the control number on its slip."""

    account: Number


class ReasonBody(Body):
    reason: Reason
    identity: IdentityBody


class OverrideBody(ReasonBody):
    """`second` is the second person's login, or the id of their approval from another screen."""

    second: StaffLogin | Id

    @property
    def override(self) -> Override:
        second = self.second.login if isinstance(self.second, StaffLogin) else self.second
        return Override(self.reason, self.identity.identity, second)
