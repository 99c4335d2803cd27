"""A person and their ID, as a request gives them."""

from typing import Annotated

from pydantic import AfterValidator, Field

from fairhall._internal.http.fields import Body, Day, Name, PersonName
from fairhall._internal.people.identities import Holder, Identity


def _with_a_letter_or_digit(text: str) -> str:
    if not any(map(str.isalnum, text)):
        raise ValueError("Enter it as it is on the ID")
    return text


class IdentityBody(Body):
    name: PersonName
    document: Annotated[Name, AfterValidator(_with_a_letter_or_digit)]
    number: Annotated[Name, AfterValidator(_with_a_letter_or_digit)]
    born_on: Day | None = Field(
        None,
        description="The date of birth. Without it, a supervisor must rule out any namesake on the register.",
    )

    @property
    def identity(self) -> Identity:
        return Identity(self.name, self.document, self.number, self.born_on)


class DatedIdentity(IdentityBody):
    born_on: Day


class MayShowId(Body):
    identity: DatedIdentity | None = Field(None, description="The player's ID, if they show it.")

    @property
    def shown(self) -> Identity | None:
        return self.identity.identity if self.identity else None


class PersonBody(Body):
    name: PersonName
    born_on: Day

    @property
    def person(self) -> Holder:
        return Holder(self.name, self.born_on)
