"""The venue that a row of a sheet names."""

from collections.abc import Iterable

from fairhall._internal import sheets
from fairhall._internal.venues.details import ListedVenue


class VenueFinder:
    """By its name, in any case. Failing that, by its name without punctuation, or by its id."""

    def __init__(self, venues: Iterable[ListedVenue]) -> None:
        self._exact: dict[str, ListedVenue] = {}
        self._loose: dict[str, list[ListedVenue]] = {}
        for venue in venues:
            self._exact[venue.name.casefold()] = venue
            for word in {sheets.plain(venue.name), str(venue.id)} - {""}:
                self._loose.setdefault(word, []).append(venue)

    def __call__(self, typed: str) -> ListedVenue:
        name = sheets.one_line(typed)
        found = (
            [self._exact[name.casefold()]]
            if name.casefold() in self._exact
            else self._loose.get(sheets.plain(name))
        )
        if not found:
            raise ValueError(f"There is no venue {name!r}. Import the venues first")
        if len(found) > 1:
            raise ValueError(f"{name!r} could be {found[0].name} or {found[1].name}")
        found[0].require_trading()
        return found[0]
