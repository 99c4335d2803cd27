"""Running typed queries, on a connection or on whichever of a pool's is free."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, TypeVar

from fairhall._internal.store.sql import Read

Row = TypeVar("Row")


class Reader:
    @abstractmethod
    async def records(self, text: str, arguments: Sequence[Any]) -> Sequence[Any]: ...

    async def all(self, read: Read[Row]) -> list[Row]:
        return list(map(read.query.make_row, await self.records(read.query.text, read.arguments)))

    async def first(self, read: Read[Row]) -> Row | None:
        found = await self.records(read.query.text, read.arguments)
        return read.query.make_row(found[0]) if found else None

    async def one(self, read: Read[Row]) -> Row:
        """The row that a query is certain to return."""
        if not (found := await self.records(read.query.text, read.arguments)):
            raise LookupError(f"No row for: {read.query.text}")
        return read.query.make_row(found[0])
