"""An account and an act by two staff, as a request gives them."""

from fairhall._internal.accounts.older_paper import Proof
from fairhall._internal.accounts.overrides import Override
from fairhall._internal.http.fields import Body, Number, Reason
from fairhall._internal.people.fields import IdentityBody, MayShowId
from fairhall._internal.staff.fields import Seconded


class Reference(Body):
    """`account` is an account number, or the control number on its slip."""

    account: Number


class OverrideBody(Seconded):
    reason: Reason
    identity: IdentityBody

    @property
    def override(self) -> Override:
        return Override(self.reason, self.identity.identity, self.offered)


class PayoutBody(MayShowId, Seconded):
    """The first payment of paper or a balance from before a recovery takes `identity` and `second`."""

    reason: Reason | None = None

    @property
    def proof(self) -> Proof:
        return Proof(self.shown, self.offered, self.reason)
