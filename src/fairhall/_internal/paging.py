"""Long lists, a page at a time. A page's `next` is its last item's cursor, which is usually that item's id."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")

ABOVE_ALL = 2**63 - 1
"""The largest `bigint`. A list that runs newest first starts below it."""


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    next: int | None


@dataclass(frozen=True)
class Paging:
    """The page that is wanted. Fetch `rows` items `before` or `after` its cursor, and hand them to `page`."""

    after: int
    """The `next` of the page before, or 0 for the first page."""
    limit: int

    @property
    def before(self) -> int:
        """The cursor, for a list that runs newest first."""
        return self.after or ABOVE_ALL

    @property
    def rows(self) -> int:
        """One more than the page holds, to learn whether another page follows."""
        return self.limit + 1

    def page(self, fetched: list[T], cursor_of: Callable[[T], int]) -> Page[T]:
        items = fetched[: self.limit]
        return Page(items, cursor_of(items[-1]) if len(fetched) > self.limit else None)


def whole(items: list[T]) -> Page[T]:
    """For a list that is always short. It has the shape of any other, so it can be given pages later."""
    return Page(items, None)
