"""A person and their ID, as a request gives them."""

from typing import Annotated

from pydantic import AfterValidator, Field

from fairhall._internal.http.fields import Body, Day, Name, PersonName
from fairhall._internal.people.identities import Identity


def _with_a_letter_or_digit(text: str) -> str:
    if not any(map(str.isalnum, text)):
        raise ValueError("Enter it as it is on the ID")
    return text


_AsOnId = Annotated[Name, AfterValidator(_with_a_letter_or_digit)]


class IdentityBody(Body):
    name: PersonName
    document: _AsOnId
    number: _AsOnId
    born_on: Day

    @property
    def identity(self) -> Identity:
        return Identity(self.name, self.document, self.number, self.born_on)


class MayShowId(Body):
    identity: IdentityBody | None = Field(None, description="The player's ID, if they show it.")

    @property
    def shown(self) -> Identity | None:
        return self.identity.identity if self.identity else None


class PersonBody(Body):
    name: PersonName
    born_on: Day
    document: _AsOnId | None = Field(None, description="The kind of ID, if one is at hand.")
    number: _AsOnId | None = Field(None, description="Its number, which finds the person under any name.")

    @property
    def person(self) -> Identity:
        return Identity(self.name, self.document or "", self.number or "", self.born_on)
