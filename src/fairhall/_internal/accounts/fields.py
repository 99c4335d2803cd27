"""An account, an ID and a second person, as a request gives them."""

from typing import Annotated

from pydantic import AfterValidator

from fairhall._internal.accounts.identities import Identity
from fairhall._internal.accounts.overrides import Override
from fairhall._internal.http.fields import Body, Id, Name, Number, PersonName, Reason
from fairhall._internal.venues.fields import LoginBody


def _with_a_letter_or_digit(text: str) -> str:
    if not any(map(str.isalnum, text)):
        raise ValueError("Enter it as it is on the ID")
    return text


class Reference(Body):
    """`account` is an account number, or the control number on its slip."""

    account: Number


class IdentityBody(Body):
    name: PersonName
    document: Annotated[Name, AfterValidator(_with_a_letter_or_digit)]
    number: Annotated[Name, AfterValidator(_with_a_letter_or_digit)]

    @property
    def identity(self) -> Identity:
        return Identity(self.name, self.document, self.number)


class ReasonBody(Body):
    reason: Reason
    identity: IdentityBody


class OverrideBody(ReasonBody):
    """`second` is the second person's login, or the id of their approval from another screen."""

    second: LoginBody | Id

    @property
    def override(self) -> Override:
        second = self.second.login if isinstance(self.second, LoginBody) else self.second
        return Override(self.reason, self.identity.identity, second)
